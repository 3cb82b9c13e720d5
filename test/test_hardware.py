"""A real robot's safeguards. The built-in TurtleBot3 stands in for it, on another machine's network."""

import shlex
import sys

import pytest
import yaml
from ament_index_python import get_package_prefix

from harness import GUEST, HOST, robot, wait_until

ENVELOPE = {"linear.x": {"min": 0.05, "max": 0.15}}
PRESS = """
import rclpy
from std_msgs.msg import Bool

rclpy.init()
node = rclpy.create_node("button")
button = node.create_publisher(Bool, "/estop", 1)
node.create_timer(0.05, lambda: button.publish(Bool(data={pressed})))
rclpy.spin(node)
"""


class Floor:
    """The robot on one machine, and the user on the other, both with ROS's usual open settings."""

    def __init__(self, lab, machines):
        self.lab, (self.desk, far) = lab, machines
        self.open, theirs = (
            {
                "FASTRTPS_DEFAULT_PROFILES_FILE": None,
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
                "ROS_STATIC_PEERS": peer,
            }
            for peer in (GUEST, HOST)
        )
        lab.start(*far, f"{get_package_prefix('robofuzz')}/lib/robofuzz/turtlebot3_sim", env=theirs)
        self.tachograph = lab.start(*far, *shlex.split(robot("tachograph")), env=theirs)

    def fuzz(self, *options, target=None, **more):
        profile = {
            "target": {
                "attach": True,
                "stop": {"topic": "/cmd_vel"},
                "reset": {"service": "/reset"},
                "ready": {"topic": "/odom"},
                **(target or {}),
            },
            "inputs": [{"topic": "/cmd_vel", "fields": ENVELOPE, "seeds": [{"linear": {"x": 0.1}}]}],
            "timing": {"steps": 1, "hold": "0s", "watch": "400ms"},
            "signals": {"speed": "/odom.twist.twist.linear.x", "x": "/odom.pose.pose.position.x"},
        }
        return self.lab.fuzz(profile | more, *options, env=self.open, under=self.desk)

    def drive(self, **target):
        """A campaign that is in the middle of a case of an hour."""
        run = self.fuzz(target=target, timing={"steps": 1, "hold": "0s", "watch": "1h"})
        run.wait_while_running(lambda: any(self.speeds), "the first command")
        return run

    @property
    def speeds(self):
        return [float(line) for line in self.tachograph.logs[0].read_text().split()]

    def await_stop(self):
        wait_until(lambda: self.speeds[-1] == 0, "the stop command")


@pytest.fixture
def floor(lab, machines):
    return Floor(lab, machines)


@pytest.mark.parametrize("victim", ["executor_bridge", "robofuzz", "stopper"])
def test_the_robot_is_stopped_whichever_process_is_killed(floor, victim):
    floor.drive()
    floor.lab.kill(victim)
    floor.await_stop()


def test_a_robot_that_leaves_its_fence_is_stopped_and_the_campaign_halts(floor):
    errors = floor.drive(fence="x < 0.1 and age(x) < 10s").expect(2).errors
    assert "left its fence" in errors and "x was 0.1" in errors and "publish /cmd_vel" in errors
    floor.await_stop()


def test_an_emergency_stop_halts_the_campaign_only_when_it_is_pressed(floor):
    def press(pressed):
        floor.lab.start(*floor.desk, sys.executable, "-c", PRESS.format(pressed=pressed), env=floor.open)

    press(False)
    run = floor.fuzz(target={"emergency_stop": "/estop", "fence": "abs(x) < 5"}).wait_for_cases(3)
    press(True)
    assert "the emergency stop /estop was pressed" in run.expect(2).errors
    floor.await_stop()


def test_a_simulator_vetoes_cases_and_the_envelope_holds_while_shrinking_and_replaying(floor):
    twin = {"include": ["turtlebot3"], "rules": {"slow": "always speed < 0.12"}}
    twins = {"sim": {"profile": str(floor.lab.profile(twin)), "veto": ["slow"]}}
    rules = {"crawls": "always speed < 0.07"}
    run = floor.fuzz("--cases=6", twins=twins, rules=rules, compare={"speed": {"within": 0.03}}).expect(1)
    assert run.rules_broken == ["crawls"] and 0 < run.summary["vetoed"] < 6
    assert run.summary["rules"]["speed_matches_sim"]["passed"] > 0

    folder = run.out / run.summary["findings"][0]["path"]
    case = yaml.safe_load((folder / "case.yaml").read_text())
    case["steps"][0]["message"] = {"twist": {"linear": {"x": 0.2}}}
    (folder / "case.yaml").write_text(yaml.safe_dump(case))
    replay = floor.lab.start(*floor.desk, "robofuzz", "replay", folder, env=floor.open).expect(2)
    assert "does not allow" in replay.errors
    assert all(speed == 0 or 0.05 <= speed < 0.13 for speed in floor.speeds)
