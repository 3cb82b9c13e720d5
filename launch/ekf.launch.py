"""Fuzzes robot_localization's ekf_node, which must be installed."""

from launch import LaunchDescription

from robofuzz_py.launch import campaign


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(campaign("ekf"))
