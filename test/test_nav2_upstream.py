"""The Nav2 profiles against upstream's own programs, where they are installed."""

import pytest

from harness import needs


@pytest.mark.parametrize(
    ("profile", "rule"),
    [
        pytest.param("velocity_smoother", "speed_limit", marks=needs("nav2_velocity_smoother")),
        pytest.param("collision_monitor", "never_faster", marks=needs("nav2_collision_monitor")),
        pytest.param("amcl", "weight_is_a_share", marks=needs("nav2_amcl")),
    ],
)
def test_the_first_seeds_are_judged_and_break_nothing(lab, profile, rule):
    run = lab.fuzz(profile, "--cases=1").expect(0)
    assert run.summary["rules"][rule]["passed"] == 1
