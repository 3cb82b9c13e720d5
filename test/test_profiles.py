"""A robot that RoboFuzz knows only through a profile, and set-ups that cannot work."""

import shlex

import pytest

from harness import base_profile, robot


def test_a_rule_fires_on_a_robot_that_breaks_it(lab):
    run = lab.fuzz(base_profile("--top-speed", 0.6), "--cases=5").expect(1)
    assert run.rules_broken == ["top_speed"]


def test_a_rule_is_quiet_on_a_robot_that_keeps_it(lab):
    run = lab.fuzz(base_profile("--top-speed", 0.5), "--cases=15").expect(0)
    assert run.summary["rules"]["top_speed"]["closest_margin"] == 0


def test_a_command_is_fuzzed_with_no_profile_and_its_finding_replays(lab):
    command = shlex.split(robot("base"))
    run = lab.start("robofuzz", "run", "--out={out}", "--", *command).wait_for("found finite")
    assert run.ctrl_c().expect(1).rules_broken == ["finite"]
    # A replay waits for the node that the finding needs, though another looks ready long before.
    slow = f"{robot('drone')} & sleep 3; {robot('base')}"
    lab.start("robofuzz", "replay", run.out, "--", "bash", "-c", slow).expect(1)


def test_a_reset_that_does_not_take_is_replaced_by_a_restart(lab):
    profile = base_profile("--broken-reset")
    profile["inputs"][0]["seeds"] = [{"linear": {"x": x}} for x in (0.9, 0.1, 0.2)]
    assert lab.fuzz(profile, "--cases=3").expect(1).summary["findings"][0]["count"] == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": {"command": "no_such_robot"}}, "cannot start no_such_robot"),
        ({"target": {"command": "ros2 run no_such_package base"}}, "no_such_package is not installed"),
        (
            {"target": {"command": "sh -c 'echo no battery; exit 3'"}},
            "exited with status 3\n    no battery",
        ),
        ({"target": {"command": "sleep 60", "startup": "1s"}}, "no ROS node showed up"),
        ({"inputs": [{"topic": "/cmd_vl"}]}, "did you mean /cmd_vel?"),
        ({"inputs": [{"topic": "/cmd_vel", "fields": {"lineer.x": {}}}]}, "linear"),
        ({"signals": {"speed": "/odom.twist.twist.linear.q"}}, "speed"),
        ({"signals": {"speed": "/odometry.twist.twist.linear.x"}}, "/odom"),
        ({"rules": {"top_speed": "always sped < 1"}}, "speed"),
        ({"rulez": {}}, "rulez"),
    ],
)
def test_a_bad_set_up_exits_2_with_its_cause(lab, change, cause):
    run = lab.fuzz(base_profile() | change, "--cases=1").expect(2)
    assert cause in run.errors and run.errors.count("robofuzz:") == 1
    assert not lab.processes()


def test_a_run_never_overwrites_another(lab):
    first = lab.fuzz("turtlebot3", "--cases=1").expect(1)
    before = first.summary
    second = lab.start("robofuzz", "run", "turtlebot3", "--out", first.out).expect(2)
    assert "never overwrites" in second.errors and first.summary == before
