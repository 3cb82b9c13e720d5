"""Fuzzes PX4's quadcopter in SITL."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration

from robofuzz_py.launch import campaign


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            "profile",
            default_value="px4",
            choices=["px4", "px4_sticks", "px4_parameters"],
            description="What to send: offboard setpoints, stick commands or parameters.",
        ),
        DeclareLaunchArgument(
            "build", default_value="", description="PX4's build folder. Empty to look for it."
        ),
        DeclareLaunchArgument(
            "speed", default_value="", description="The most that PX4 runs faster than real time."
        ),
    ]
    return LaunchDescription(
        [*arguments, *campaign(LaunchConfiguration("profile"), arguments=["build", "speed"])]
    )
