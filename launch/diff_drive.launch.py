"""Fuzzes ros2_control's diff_drive_controller, which must be installed."""

from launch import LaunchDescription

from robofuzz_py.launch import campaign


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(campaign("diff_drive"))
