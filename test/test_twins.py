"""One case on several robots at once, and the comparison of what they do."""

import json
import sys

import pytest

from harness import base_profile, needs, robot

ORACLE = """
from robofuzz_py import Oracle

oracle = Oracle("lab", signals={"speed": "/twins/base/odom.twist.twist.linear.x"})

@oracle.rule
def follows(trace):
    return trace["speed"].values.max() - 0.09 if trace.message.steps else None

oracle.spin()
"""


def test_a_discrepancy_is_one_finding_that_is_overlaid_replayed_and_checked(lab):
    profile = lab.profile(
        {
            "include": ["turtlebot3"],
            "inputs": [{"topic": "/cmd_vel", "fields": {"linear.x": {"min": 0, "max": 0.22}}}],
            "twins": {"mended": {"profile": "turtlebot3", "set": {"corrected": True}}},
            "rules": {"obeys": None},
            "compare": {"speed": {"within": 0.02}},
        }
    )
    run = lab.fuzz(profile, "--cases=10").expect(1)
    (finding,) = run.summary["findings"]
    assert (finding["rule"], finding["kind"]) == ("speed_matches_mended", "discrepancy")
    assert finding["cause"] == "publish /cmd_vel with twist.linear.x = 0.22"
    assert run.summary["feedback"]["mended_speed_gap"] > 0.2
    folder = run.out / finding["path"]
    figure = json.loads((folder / "figure.json").read_text())
    assert [curve["name"] for curve in figure["signals"]] == ["speed", "mended_speed"]
    assert "mended_speed was 0.2" in lab.start("robofuzz", "check", profile, folder / "bag").expect(1).output
    lab.start("robofuzz", "replay", folder).expect(1)
    lab.start("robofuzz", "replay", folder, "--set=mended.corrected=false").expect(0)


def test_the_corrected_robot_gives_no_finding_in_2000_cases_beside_itself(lab):
    twins = {"again": {"profile": "turtlebot3", "set": {"corrected": True}}}
    profile = {"include": ["turtlebot3"], "twins": twins, "timing": {"steps": 2, "hold": "600ms"}}
    summary = lab.fuzz(profile, "--cases=2000", "--set=corrected=true").expect(0).summary
    assert (summary["cases"], summary["unjudged"], summary["findings"], summary["unconfirmed"]) == (
        2000,
        0,
        [],
        [],
    )
    assert all(tally["passed"] > 300 for tally in summary["rules"].values())
    assert summary["rules"]["ranges_matches_again"]["passed"] > 1900


def test_a_learnt_tolerance_tells_two_versions_apart_and_goes_with_the_finding(lab):
    profile = {
        "include": ["turtlebot3"],
        "twins": {"mended": {"profile": "turtlebot3", "set": {"corrected": True}}},
        "rules": {"obeys": None},
        "compare": {"speed": None},
    }
    run = lab.fuzz(profile).wait_for("found speed_matches_mended").ctrl_c().expect(1)
    assert run.summary["rules"]["speed_matches_mended"]["unknown"] >= 23
    shrunk = [finding for finding in run.summary["findings"] if not finding["caveat"]]
    lab.start("robofuzz", "replay", run.out / shrunk[0]["path"]).expect(1)


def test_names_and_types_are_mapped_both_ways_and_rules_read_either_side(lab):
    base = base_profile("--command-topic=drive", speed=1) | {"rules": {}}
    base["signals"]["place"] = "/odom.pose.pose.position.x"
    inputs = {"fields": {"linear.x": {"choices": [0.1]}}}
    twins = {"base": {"profile": str(lab.profile(base)), "names": {"/cmd_vel": "/drive"}}}
    profile = {
        "include": ["turtlebot3"],
        "inputs": [{"topic": "/cmd_vel", **inputs}],
        "timing": {"steps": 1, "hold": "0s"},
        "twins": twins,
        "compare": {"speed": {"within": 0.02, "delay": "300ms"}},
        "rules": {"moves": "always v > 0 implies eventually[0, 500ms] base_place > 0"},
    }
    lab.start(sys.executable, "-c", ORACLE).wait_for("ready to judge")
    run = lab.fuzz(profile)
    run.wait_for_cases(2).wait_while_running(lambda: "follows" in run.summary["rules"], "the oracle judged")
    rules = run.wait_for_cases(1).ctrl_c().expect(0).summary["rules"]
    assert rules["follows"]["passed"] > 0
    assert rules["moves"]["passed"] == rules["speed_matches_base"]["passed"] > 1

    twins = {"burger": {"profile": "turtlebot3", "names": {"/drive": "/cmd_vel"}}}
    profile = base | {
        "inputs": [{"topic": "/drive", **inputs}],
        "twins": twins,
        "compare": profile["compare"],
    }
    assert lab.fuzz(profile, "--cases=2").expect(0).summary["rules"]["speed_matches_burger"]["passed"] == 2


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (robot("base", "--command-topic=drive"), "does not subscribe to /cmd_vel"),
        ("false", "exited with status 1"),
    ],
)
def test_a_twin_that_cannot_take_part_is_named(lab, command, cause):
    twins = {"other": {"profile": str(lab.profile({"target": {"command": command, "speed": 1}}))}}
    errors = lab.fuzz({"include": ["turtlebot3"], "twins": twins}, "--cases=1").expect(2).errors
    assert "in the twin other" in errors and cause in errors and not lab.processes()


@needs("turtlebot3_fake_node")
def test_the_fake_node_has_no_top_speed(lab):
    lab.fuzz("turtlebot3_vs_fake").wait_for("found speed_matches_fake").ctrl_c().expect(1)
