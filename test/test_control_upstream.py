"""One short run of each profile for ros2_control and robot_localization, where those are installed."""

import pytest

from harness import needs

CONTROL = ("controller_manager", "robot_state_publisher")
BASE = needs(*CONTROL, "diff_drive_controller", "joint_state_broadcaster")
ARM = needs(*CONTROL, "joint_trajectory_controller")
FILTER = needs("robot_localization")


@pytest.mark.parametrize(
    ("profile", "cases", "rule"),
    [
        pytest.param("diff_drive", 1, "speed_limits", marks=BASE),
        pytest.param("diff_drive_parameters", 1, "speed_limits", marks=BASE),
        pytest.param("joint_trajectory", 1, "arrives", marks=ARM),
        pytest.param("ekf", 1, "keeps_publishing", marks=FILTER),
        pytest.param("ekf_defaults", 3, "follows_the_beacon", marks=FILTER),
    ],
)
def test_the_first_seeds_are_judged_and_break_nothing(lab, profile, cases, rule):
    run = lab.fuzz(profile, f"--cases={cases}").expect(0)
    assert run.summary["rules"][rule]["passed"] >= 1
