"""Times the relay with no fault in force, and the stop command after the bridge is killed.

Run it as `scripts/with-ros python3 benches/latency.py`. docs/benchmarks.md has the method.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from ament_index_python import get_package_share_directory
from geometry_msgs.msg import Twist
from rclpy.serialization import serialize_message
from std_msgs.msg import String

SIZES = (100, 30_000, 1_000_000)
ROUTES = ("direct", "relayed")
BOUNDED = {"topic": "/cmd_vel", "fields": {"linear.x": {"min": 0.1, "max": 0.2}}}


def be_the_robot(log: Path) -> None:
    """Sends itself each message by both routes, and logs how long it took and whether it is unchanged."""
    node = rclpy.create_node("echo")
    node.create_subscription(Twist, "cmd_vel", lambda _: None, 1)
    publishers = [node.create_publisher(String, route, 10) for route in ROUTES]
    heard: list[tuple[int, bytes]] = []
    for route in ROUTES:
        node.create_subscription(
            String, route, lambda cdr, info: heard.append((info["received_timestamp"], cdr)), 10, raw=True
        )
    with log.open("w", buffering=1) as lines:
        while True:
            for size in SIZES:
                cdr = serialize_message(String(data=os.urandom(size // 2).hex()[:-1]))
                for route, publisher in zip(ROUTES, publishers, strict=True):
                    heard.clear()
                    sent_ns = time.time_ns()
                    publisher.publish(cdr)
                    while not heard and time.time_ns() < sent_ns + 10**9:
                        rclpy.spin_once(node, timeout_sec=0.1)
                    for received_ns, copy in heard:
                        print(
                            json.dumps([size, route, (received_ns - sent_ns) / 1e6, copy == cdr]), file=lines
                        )
                    time.sleep(0.005)


def fuzz(folder: Path, name: str, profile: dict[str, Any], *options: str) -> subprocess.Popen[bytes]:
    (folder / "profile.yaml").write_text(json.dumps(profile))
    command = ["robofuzz", "run", "profile.yaml", f"--out={name}", "--workers=1", *options]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def time_relay(folder: Path, seconds: float) -> None:
    (folder / "idle").mkdir()
    case = {"format": 1, "steps": [{"topic": "/cmd_vel", "message": {"linear": {"x": 0.1}}}]}
    (folder / "idle/case.yaml").write_text(json.dumps(case))
    log = folder / "log"
    profile = {
        "target": {"command": [sys.executable, __file__, f"--robot={log}"], "speed": 1},
        "inputs": [BOUNDED, {"fault": "/relayed"}],
        "exclude": [f"/{route}" for route in ROUTES],
        "timing": {"watch": seconds},
    }
    fuzz(folder, "relay", profile, "--corpus=idle", "--only-corpus").wait()
    rows = [json.loads(line) for line in log.read_text().splitlines()[:-1]]
    for size in SIZES:
        direct, relayed = ([row[2] for row in rows if row[:2] == [size, route]] for route in ROUTES)
        usual, worst = np.percentile(relayed, [50, 99]) - np.percentile(direct, [50, 99])
        print(f"{size} bytes, {len(relayed)} times: the relay adds {usual:.2f} ms, and {worst:.2f} ms at 99%")
    print(f"{sum(not row[3] for row in rows)} of {len(rows)} messages were changed")


def time_stop(folder: Path, kills: int) -> None:
    node = rclpy.create_node("base")
    commands: list[tuple[float, float]] = []
    node.create_subscription(
        Twist, "cmd_vel", lambda sent: commands.append((sent.linear.x, time.monotonic())), 10
    )
    profile = {
        "target": {"attach": True, "stop": {"topic": "/cmd_vel"}},
        "inputs": [BOUNDED],
        "timing": {"steps": 1, "hold": 0, "watch": "1h"},
    }

    def await_command(moving: bool) -> float:
        while not commands or bool(commands[-1][0]) != moving:
            rclpy.spin_once(node)
        return commands[-1][1]

    times_ms = []
    for index in range(kills):
        run = fuzz(folder, f"stop{index}", profile)
        await_command(moving=True)
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        (bridge,) = [
            int(pid) for pid in children if Path(f"/proc/{pid}/exe").resolve().name == "executor_bridge"
        ]
        killed = time.monotonic()
        os.kill(bridge, signal.SIGKILL)
        times_ms.append(1e3 * (await_command(moving=False) - killed))
        run.wait()
    print(
        f"{kills} kills: the stop came after {np.median(times_ms):.0f} ms, and at most {max(times_ms):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--robot", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = (
        f"{get_package_share_directory('robofuzz')}/config/loopback.xml"
    )
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
    rclpy.init()
    if options.robot:
        be_the_robot(options.robot)
    with tempfile.TemporaryDirectory() as folder:
        time_relay(Path(folder), options.seconds)
        time_stop(Path(folder), options.kills)


if __name__ == "__main__":
    main()
