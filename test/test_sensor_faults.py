"""Faults between two nodes of a robot, and nodes that are paused or killed."""

import pytest
import yaml

from harness import ROOT, needs, robot


def pair(inputs, *options, **more):
    return {
        "target": {
            "command": f"{robot('base')} & {robot('follower', *options)}",
            "reset": {"service": "/reset"},
            "speed": 1,
        },
        "inputs": inputs,
        "timing": {"steps": 2, "watch": "200ms"},
        "signals": {"seen": "/seen.data"},
        "rules": {"still": "always abs(seen) < 0.5"},
    } | more


def faults(**fields):
    return [{"fault": "/odom", "fields": fields}]


def test_a_fault_alone_is_found_shrunk_and_replayed(lab):
    inputs = faults(
        effect={"choices": ["bias", "reorder"]},
        field={"choices": ["twist.twist.linear.x"]},
        amount={"min": 0, "max": 1},
    )
    run = lab.fuzz(pair(inputs), "--cases=4").expect(1)
    (finding,) = run.summary["findings"]
    assert finding["cause"] == "bias /odom.twist.twist.linear.x by 1"
    assert finding["threshold"]["fails_from"] == 0.5 and finding["triggers"][0]["used_by"] == ["/base"]
    (step,) = yaml.safe_load((run.out / finding["path"] / "case.yaml").read_text())["steps"]
    assert step == {"fault": "/odom", "effect": "bias", "field": "twist.twist.linear.x", "amount": 1}
    lab.start("robofuzz", "replay", run.out).expect(1)


def test_faults_that_do_no_harm_and_a_node_that_is_paused_or_killed_are_no_finding(lab):
    inputs = [*faults(effect={"choices": ["delay", "repeat", "reorder", "freeze"]}), {"node": "/base"}]
    summary = lab.fuzz(pair(inputs), "--cases=8").expect(0).summary
    assert not summary["unconfirmed"] and summary["rules"]["still"]["passed"] == 8
    assert all(tally["steps"] > max(1, tally["undelivered"]) for tally in summary["inputs"])


def test_a_fault_on_a_topic_that_nobody_publishes_is_not_delivered(lab):
    profile = {"target": {"command": robot("follower")}, "inputs": faults(), "timing": {"watch": "200ms"}}
    run = lab.fuzz(profile, "--cases=2").expect(0)
    assert "nobody at the other end of /odom" in run.output
    assert run.summary["undelivered"] == run.summary["inputs"][0]["steps"]


def test_a_node_that_dies_of_anothers_silence_is_a_finding(lab):
    profile = pair([{"node": "/base"}], "--frail", timing={"steps": 1, "watch": "1500ms"})
    (finding,) = lab.fuzz(profile, "--cases=1").expect(1).summary["findings"]
    assert "follower" in finding["subject"] and finding["cause"] == "pause /base"


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        (faults(effect={"choices": ["kill"]}), "the effects here are drop, delay"),
        (faults(field={"choices": ["twist.twist.lineer.x"]}), "did you mean `linear`?"),
    ],
)
def test_a_bad_fault_exits_2_with_its_cause(lab, inputs, cause):
    assert cause in lab.fuzz(pair(inputs), "--cases=1").expect(2).errors


@needs("robot_localization")
def test_a_sensor_fault_alone_breaks_the_ekf(lab):
    run = lab.fuzz("ekf_faults").wait_for("found finite").ctrl_c().expect(1)
    assert any(finding["steps"] == 1 for finding in run.summary["findings"])


@needs("ros2launch")
def test_a_launched_node_that_is_killed_is_no_crash(lab):
    command = f"ros2 launch {ROOT}/test/faults/two_nodes.launch.py repaired:=true"
    summary = lab.fuzz({"target": {"command": command}, "inputs": [{"node": "/joint_monitor"}]}, "--cases=2")
    assert not summary.expect(0).summary["undelivered"]
