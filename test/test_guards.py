"""The rules for guards, on the example with each of its holes and with none, and on upstream's guards."""

import pytest

from harness import ROOT, needs

EXAMPLE = ROOT / "examples/guard/profile.yaml"
RULES = {
    "non-finite": "guard_finite",
    "past-limit": "guard_limits",
    "stale": "guard_stale",
    "outvoted": "guard_strictest",
}


@pytest.mark.parametrize(("hole", "rule"), RULES.items())
def test_each_hole_breaks_its_own_rule(lab, hole, rule):
    run = lab.fuzz(EXAMPLE, f"--set=hole={hole}").wait_for(f"found {rule}").ctrl_c().expect(1)
    assert set(run.rules_broken) - {"finite"} == {rule}


def test_a_sound_guard_passes_all_four(lab):
    rules = lab.fuzz(EXAMPLE, "--cases=60").expect(0).summary["rules"]
    assert all(rules[rule]["passed"] > 0 for rule in RULES.values())


@pytest.mark.parametrize(
    "profile",
    [
        pytest.param("twist_mux", marks=needs("twist_mux")),
        pytest.param("collision_guard", marks=needs("nav2_collision_monitor")),
    ],
)
def test_the_rules_judge_upstreams_guards(lab, profile):
    run = lab.fuzz(profile, "--cases=40")
    assert run.wait() in (0, 1), run.output
    assert all(run.summary["rules"][rule]["passed"] > 0 for rule in ("guard_stale", "guard_strictest"))
