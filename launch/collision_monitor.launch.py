"""Fuzzes Nav2's collision monitor, which must be installed."""

from launch import LaunchDescription

from robofuzz_py.launch import campaign


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(campaign("collision_monitor"))
