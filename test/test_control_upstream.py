"""One short run of each profile for ros2_control and robot_localization, where those are installed."""

import pytest

from harness import needs

CONTROL = ("controller_manager", "robot_state_publisher")
BASE = needs(*CONTROL, "diff_drive_controller", "joint_state_broadcaster")
ARM = needs(*CONTROL, "joint_trajectory_controller")
FILTER = needs("robot_localization")


@pytest.mark.parametrize(
    ("profile", "rule"),
    [
        pytest.param("diff_drive", "speed_limits", marks=BASE),
        pytest.param("diff_drive_parameters", "finite", marks=BASE),
        pytest.param("joint_trajectory", "arrives", marks=ARM),
        pytest.param("ekf", "keeps_publishing", marks=FILTER),
        pytest.param("ekf_defaults", "finite", marks=FILTER),
    ],
)
def test_the_first_seed_is_judged_and_breaks_nothing(lab, profile, rule):
    run = lab.fuzz(profile, "--cases=1").expect(0)
    assert run.summary["rules"][rule]["passed"] == 1
