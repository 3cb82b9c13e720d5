"""Fuzzes a TurtleBot3 Burger: the built-in one, one of ROBOTIS's two simulators, or a real one."""

from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetLaunchConfiguration
from launch.substitutions import LaunchConfiguration

from robofuzz_py.launch import campaign

PROFILES = {
    "builtin": "turtlebot3",
    "fake": "turtlebot3_fake",
    "gazebo": "turtlebot3_gazebo",
    "real": "turtlebot3_real",
}


def choose_profile(context: Any) -> list[Any]:
    given = context.launch_configurations
    if given["sim"] != "builtin" and given["corrected"].lower() not in ("false", "0", ""):
        raise RuntimeError("corrected is only for sim:=builtin")
    if given["sim"] != "gazebo" and given["cmd_vel_type"]:
        raise RuntimeError("cmd_vel_type is only for sim:=gazebo; the others' type is read from the graph")
    return [SetLaunchConfiguration("profile", PROFILES[given["sim"]])]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "sim",
                default_value="builtin",
                choices=list(PROFILES),
                description="Which robot. `real` drives the one that is running in your graph.",
            ),
            DeclareLaunchArgument(
                "corrected",
                default_value="false",
                description="Use a built-in robot whose firmware and motors meet the datasheet.",
            ),
            DeclareLaunchArgument(
                "cmd_vel_type",
                default_value="",
                choices=["", "TwistStamped", "Twist"],
                description="The type that Gazebo's bridge takes. Empty for TwistStamped.",
            ),
            OpaqueFunction(function=choose_profile),
            *campaign(LaunchConfiguration("profile"), arguments=["corrected", "cmd_vel_type"]),
        ]
    )
