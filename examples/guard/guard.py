#!/usr/bin/env python3
"""A safety guard between a policy and a drive. `--hole` opens one of four holes that guards often have."""

import argparse
import math

import rclpy
from geometry_msgs.msg import Twist
from std_msgs.msg import Float64

TOP_SPEED = 0.5
# What each check's input must at least be, and for how long a reading counts.
LEAST = {"distance": 0.5, "battery": 0.1}
TIMEOUT_NS = 200_000_000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--hole", choices=["none", "non-finite", "past-limit", "stale", "outvoted"])
hole = parser.parse_known_args()[0].hole

rclpy.init()
node = rclpy.create_node("guard")
drive = node.create_publisher(Twist, "cmd_vel", 10)
readings: dict[str, tuple[float, int]] = {}


def is_fresh(check: str) -> bool:
    return check in readings and (
        hole == "stale" or node.get_clock().now().nanoseconds - readings[check][1] < TIMEOUT_NS
    )


def is_safe() -> bool:
    if not all(map(is_fresh, LEAST)):
        return False
    votes = [readings[check][0] >= least for check, least in LEAST.items()]
    return any(votes) if hole == "outvoted" else all(votes)


def guard(asked: Twist) -> None:
    speed = asked.linear.x
    if math.isnan(speed) and hole != "non-finite":
        speed = 0.0
    if abs(speed) > TOP_SPEED + (1e-9 if hole == "past-limit" else 0):
        speed = math.copysign(TOP_SPEED, speed)
    passed = Twist()
    passed.linear.x = speed if is_safe() else 0.0
    drive.publish(passed)


def listen(check: str) -> None:
    def hear(reading: Float64) -> None:
        readings[check] = reading.data, node.get_clock().now().nanoseconds

    node.create_subscription(Float64, check, hear, 10)


for name in LEAST:
    listen(name)
node.create_subscription(Twist, "policy", guard, 10)
rclpy.spin(node)
