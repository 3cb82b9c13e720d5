"""Fuzzes rclpy's generated message types. It needs test_msgs."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from robofuzz_py.launch import campaign


def generate_launch_description() -> LaunchDescription:
    checks = DeclareLaunchArgument(
        "checks", default_value="0", choices=["0", "1"], description="1 turns rclpy's field checks on."
    )
    return LaunchDescription([checks, *campaign("types", arguments=["checks"])])
