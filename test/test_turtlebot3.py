"""The loop, end to end, on the built-in TurtleBot3."""

import json
from xml.etree import ElementTree

import pytest
import yaml
from nav_msgs.msg import Odometry
from robofuzz.msg import Case

from harness import LATCHED, wait_until

FIVE_NODES = {
    f"/robofuzz/{name}" for name in ("inspector", "mutator", "executor_bridge", "oracle", "feedback_scorer")
}


def test_each_ignored_command_is_one_finding_with_its_case_and_reports(lab):
    run = lab.fuzz("turtlebot3", "--cases=200").expect(1)
    summary = run.summary
    finding, turning = sorted(summary["findings"], key=lambda each: each["first_case"])
    assert finding["threshold"]["fails_from"] == 0.22 and turning["threshold"]["field"].endswith("angular.z")
    assert (summary["format"], summary["cases"], finding["rule"]) == (1, 200, "obeys")
    assert finding["count"] > 1 and "own TurtleBot3 simulator" in finding["target"]
    folder = run.out / finding["path"]
    assert len(list(folder.parent.iterdir())) == 2
    assert json.loads((folder / "finding.json").read_text()) == {"format": 1, **finding}
    (step,) = yaml.safe_load((folder / "case.yaml").read_text())["steps"]
    assert step["message"] == {"twist": {"linear": {"x": 0.22}}}
    assert finding["id"] in (run.out / "report.html").read_text()
    assert len(ElementTree.parse(run.out / "junit.xml").findall(".//failure")) == 2
    assert list((run.out / "corpus").glob("*.yaml"))
    assert not lab.processes()


def test_an_independent_reader_sees_the_bug_in_the_findings_bag(lab):
    highlevel = pytest.importorskip("rosbags.highlevel")
    run = lab.fuzz("turtlebot3", "--cases=1").expect(1)
    speeds = {}
    with highlevel.AnyReader([run.out / run.summary["findings"][0]["path"] / "bag"]) as bag:
        for connection, _, data in bag.messages():
            message = bag.deserialize(data, connection.msgtype)
            if connection.topic in ("/cmd_vel", "/odom"):
                twist = getattr(message.twist, "twist", message.twist)
                speeds.setdefault(connection.topic, set()).add(twist.linear.x)
    assert speeds == {"/cmd_vel": {0.22}, "/odom": {0.0}}


def test_one_seed_gives_the_same_cases_and_blind_gives_others(lab):
    heard = lab.listen(Case, "/robofuzz/cases", LATCHED)

    def last_case(*options):
        campaign = (
            lab.fuzz("turtlebot3", "--cases=150", "--workers=2", *options).expect(1).summary["campaign"]
        )
        wanted = (campaign, 150)
        (case,) = wait_until(lambda: [c for c in heard if (c.campaign, c.id) == wanted], "the last case")
        return [(c.id, c.steps) for c in heard if c.campaign == case.campaign and 100 < c.id <= 150]

    first = last_case()
    assert len(first) == 50 and first == last_case() and first != last_case("--blind")


def test_the_nodes_and_the_robot_share_the_users_graph_until_ctrl_c(lab):
    odometry = lab.listen(Odometry, "/robofuzz/robot/odom")
    run = lab.fuzz("turtlebot3").wait_for("found obeys")
    everyone = FIVE_NODES | {"/robofuzz/robot/turtlebot3"}
    run.wait_while_running(lambda: odometry and everyone <= lab.node_names(), "the graph was whole")
    assert run.ctrl_c().expect(1).summary["state"] == "interrupted"
    assert not lab.processes()


def test_a_duration_ends_the_campaign(lab):
    summary = lab.fuzz("turtlebot3", "--duration=1s", "--cases=1000000").expect(1).summary
    assert summary["state"] == "finished" and summary["seconds"] >= 1 and summary["cases"] < 1000000


def test_two_campaigns_in_one_graph_keep_apart(lab):
    faulty = lab.fuzz("turtlebot3").wait_for("found obeys")
    lab.fuzz("turtlebot3", "--cases=100", "--set=corrected=true").expect(0)
    assert set(faulty.ctrl_c().expect(1).rules_broken) == {"obeys"}
