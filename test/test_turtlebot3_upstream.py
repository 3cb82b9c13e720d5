"""The other TurtleBot3 profiles: ROBOTIS's simulators, where they are installed, and an attached robot."""

import pytest
import yaml
from nav_msgs.msg import Odometry

from harness import ROOT, needs, wait_until
from test_upstream import launch

GAZEBO = needs("turtlebot3_gazebo", "ros_gz_bridge")


def drive(lab, profile, kind, speed, *options):
    """Plays one case, in which `speed` is held for a second."""
    twist = {"linear": {"x": speed}}
    step = {"topic": "/cmd_vel", "type": f"geometry_msgs/msg/{kind}", "hold": "1s", "every": "100ms"}
    corpus = lab.folder / "corpus"
    corpus.mkdir()
    case = {"format": 1, "steps": [step | {"message": twist if kind == "Twist" else {"twist": twist}}]}
    (corpus / "case.yaml").write_text(yaml.safe_dump(case))
    variant = {"include": [str(ROOT / "config" / f"{profile}.yaml")], "timing": {"shrink": "1ms"}}
    return lab.fuzz(variant, f"--corpus={corpus}", "--only-corpus", *options)


@GAZEBO
def test_gazebos_burger_reverses_faster_than_its_datasheet(lab):
    # Confirming it would start Gazebo about ten times.
    drive(lab, "turtlebot3_gazebo", "TwistStamped", -0.5).wait_for("top_speed failed in case 1")


@GAZEBO
def test_gazebos_burger_reaches_its_top_speed_on_a_plain_twist(lab):
    summary = drive(lab, "turtlebot3_gazebo", "Twist", 0.22, "--set=cmd_vel_type=Twist").expect(0).summary
    assert all(summary["rules"][rule]["passed"] == 1 for rule in ("top_speed", "scan_range", "obeys"))
    assert summary["feedback"]["heading_gap"] < 0.01


@needs("turtlebot3_fake_node")
def test_the_fake_node_has_no_top_speed(lab):
    assert drive(lab, "turtlebot3_fake", "Twist", 0.5).expect(1).rules_broken == ["top_speed"]


@needs("ros2launch", "ros2run")
def test_an_attached_burger_is_driven_and_then_stopped(lab):
    lab.start("ros2", "run", "robofuzz", "turtlebot3_sim", "--ros-args", "-p", "corrected:=true")
    odometry = lab.listen(Odometry, "/odom")
    wait_until(lambda: odometry, "the robot to start")
    summary = launch(lab, "turtlebot3", "sim:=real", "cases:=4").expect(0).summary
    assert (summary["cases"], summary["findings"]) == (4, [])

    def is_moving(message):
        return message.twist.twist.linear.x != 0 or message.twist.twist.angular.z != 0

    assert any(map(is_moving, odometry))
    wait_until(lambda: not is_moving(odometry[-1]), "the robot to stop")


@needs("ros2launch")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sim:=fake", "corrected:=true"], "only for sim:=builtin"),
        (["cmd_vel_type:=Twist"], "only for sim:=gazebo"),
    ],
)
def test_an_argument_of_another_robot_is_refused(lab, arguments, cause):
    assert cause in launch(lab, "turtlebot3", *arguments).expect(1).output
