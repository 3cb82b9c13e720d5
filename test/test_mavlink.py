"""mavlink_node, on a small vehicle of our own and on PX4."""

import json
import shutil

import pytest
from ament_index_python import get_package_prefix

from harness import needs, robot

RANGES = [
    {"name": "TOP_SPEED", "min": 0, "max": 20},
    {"name": "TOP_TILT", "min": 20, "max": 89},
    {"name": "COUNT", "min": -1, "max": 4},
]


def vehicle(lab, *options):
    (lab.folder / "parameters.json").write_text(json.dumps({"version": 1, "parameters": RANGES}))
    node, port = f"{get_package_prefix('robofuzz')}/lib/robofuzz/mavlink_node", "$((6300 + ROS_DOMAIN_ID))"
    arguments = f"-p port:={port} -p metadata:=parameters.json -p messages:=attitude"
    command = f"{robot('autopilot', *options)} {port} & {node} --ros-args {arguments}"
    return {
        "target": {"command": command, "speed": 1, "rests_when": "roll == 0.25"},
        "inputs": [{"parameter": "/vehicle:*"}],
        "timing": {"steps": 2, "pause": "0s"},
        "signals": {"roll": "/mavlink/attitude.values[roll]"},
        "rules": {"level": "always roll == 0.25"},
    }


def test_all_parameters_that_are_accepted_out_of_range_are_one_finding(lab):
    run = lab.fuzz(vehicle(lab), "--cases=25").expect(1)
    (finding,) = run.summary["findings"]
    assert finding["rule"] == "parameters" and finding["steps"] == 1
    assert finding["parameters"] == [f"/vehicle:{name}" for name in ("COUNT", "TOP_SPEED", "TOP_TILT")]
    saved = json.loads((run.out / finding["path"] / "finding.json").read_text())
    assert saved["parameters"] == finding["parameters"]


def test_a_vehicle_that_keeps_its_ranges_gives_no_finding(lab):
    rules = lab.fuzz(vehicle(lab, "--keeps-ranges"), "--cases=5").expect(0).summary["rules"]
    assert rules["parameters"]["passed"] > 0 and rules["level"]["passed"] == 5


@needs("px4_msgs")
@pytest.mark.skipif(not shutil.which("px4"), reason="not installed: px4")
def test_px4_hovers_and_takes_setpoints(lab):
    gentle = {"position[0]": {"min": -0.5, "max": 0.5}}
    unset = [float("nan")] * 3
    hover = {"position": [0, 0, -10], "velocity": unset, "acceleration": unset}
    inputs = [{"topic": "/fmu/in/trajectory_setpoint", "fields": gentle, "seeds": [hover]}]
    rules = lab.fuzz({"include": ["px4"], "inputs": inputs}, "--cases=5").expect(0).summary["rules"]
    assert rules["climb_rate"]["passed"] == 5
