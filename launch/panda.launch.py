"""Fuzzes the Panda of moveit_resources, which must be installed: under MoveIt 2, or its controller alone."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration

from robofuzz_py.launch import campaign


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "profile",
                default_value="panda",
                choices=["panda", "panda_controller"],
                description="`panda_controller` leaves MoveIt out.",
            ),
            DeclareLaunchArgument(
                "corrected",
                default_value="false",
                description="Give joint 4 its datasheet limit, and have the mock hardware report velocities.",
            ),
            *campaign(LaunchConfiguration("profile"), arguments=["corrected"]),
        ]
    )
