"""A simulator that keeps its own time and is slow to come back, and oracles that a profile starts."""

import sys

from harness import robot

ORACLE = """
from robofuzz_py import Oracle
oracle = Oracle("ceiling", signals={"z": "/height_v2.point.z"})

@oracle.rule
def starts_on_the_ground(trace):
    return 0.01 - trace["z"].values[0]

oracle.spin()
"""


def lift(*options, **target):
    return {
        "target": {
            "command": robot("lift", *options),
            "clock": {"topic": "/height"},
            "speed": 1,
            "reset": {"service": "/lower"},
            "rests_when": "z == 0",
            **target,
        },
        "inputs": [{"topic": "/move", "fields": {"linear.z": {"min": 0.5, "max": 1}}}],
        "timing": {"steps": 1, "hold": "0s", "watch": "500ms"},
        "signals": {"z": "/height.z"},
        "rules": {"low": "always z <= 0.75"},
    }


def test_each_case_starts_at_rest_and_is_timed_by_the_simulators_clock(lab):
    profile = lift("--top", 0.75) | {"oracles": [[sys.executable, "-c", ORACLE]]}
    profile["inputs"].append({"service": "/echo"})
    profile["signals"] |= {"asked": "/echo/_request.data", "told": "/echo/_response.success"}
    profile["rules"] |= {"echoes": "eventually told == asked", "steady": "always age(z) < 60ms"}
    rules = lab.fuzz(profile, "--cases=12").expect(0).summary["rules"]
    assert rules["starts_on_the_ground"]["passed"] == 12 and rules["echoes"]["passed"] > 0
    # Its messages come 5 ms apart by our clock.
    assert rules["steady"]["closest_margin"] <= 0.035 + 1e-9
    assert not lab.processes()


def test_a_finding_on_it_replays_from_its_script(lab):
    run = lab.fuzz(lift(startup="20s"), "--cases=3").expect(1)
    assert run.rules_broken == ["low"]
    lab.start(sys.executable, *robot("lift").split()[1:])
    script = lab.start(sys.executable, next(run.out.glob("findings/*/reproduce.py"))).expect(0)
    heights = [float(line.split()[-1]) for line in script.output.splitlines() if "point.z is" in line]
    assert heights[-2] == 0 and heights[-1] > 0.75


def test_a_clock_that_stops_is_a_hang(lab):
    run = lab.fuzz(lift("--freezes", hang_after="2s"), "--cases=1").wait_for("hang failed").ctrl_c()
    run.wait()
    assert "advance the stamps of /height_v2" in run.output


def test_a_robot_that_never_comes_to_rest_is_refused_with_the_reason(lab):
    run = lab.fuzz(lift(rests_when="z < 0", startup="8s"), "--cases=1").expect(2)
    assert "target.rests_when" in run.errors and "z was 0" in run.errors


def test_an_oracle_that_dies_ends_the_run(lab):
    run = lab.fuzz(lift() | {"oracles": ["false"]}, "--cases=1").expect(2)
    assert "the oracle `false` has ended" in run.errors and not lab.processes()
