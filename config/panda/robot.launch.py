"""The installed Panda of moveit_resources, on mock hardware and with no window."""

from pathlib import Path
from xml.etree import ElementTree

import xacro
from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

CONFIG = Path(get_package_share_directory("moveit_resources_panda_moveit_config"), "config")


def urdf(corrected):
    mappings = {"ros2_control_hardware_type": "mock_components"}
    robot = ElementTree.fromstring(
        xacro.process_file(str(CONFIG / "panda.urdf.xacro"), mappings=mappings).toxml()
    )
    if corrected:
        robot.find("joint[@name='panda_joint4']/safety_controller").set("soft_upper_limit", "-0.0698")
        for joint in robot.findall("ros2_control/joint[command_interface]"):
            ElementTree.SubElement(joint, "command_interface", name="velocity")
    return ElementTree.tostring(robot, encoding="unicode")


def node(package, executable, *parameters, arguments=()):
    return Node(
        package=package, executable=executable, parameters=[*parameters], arguments=arguments, output="screen"
    )


def moveit_nodes(description):
    # Imported here, since the controllers alone do without MoveIt.
    from moveit_configs_utils import MoveItConfigsBuilder

    builder = MoveItConfigsBuilder("moveit_resources_panda")
    builder.robot_description("config/panda.urdf.xacro", {"ros2_control_hardware_type": "mock_components"})
    builder.robot_description_semantic("config/panda.srdf")
    builder.trajectory_execution("config/gripper_moveit_controllers.yaml")
    builder.planning_pipelines(pipelines=["ompl"])
    base = ["--frame-id", "world", "--child-frame-id", "panda_link0"]
    return [
        node("tf2_ros", "static_transform_publisher", arguments=base),
        node("moveit_ros_move_group", "move_group", builder.to_moveit_configs().to_dict() | description),
    ]


def nodes(context):
    corrected, moveit = (
        IfCondition(LaunchConfiguration(name)).evaluate(context) for name in ("corrected", "moveit")
    )
    description = {"robot_description": urdf(corrected)}
    controllers = ["joint_state_broadcaster", "panda_arm_controller"]
    corrections = [Path(__file__).resolve().with_name("velocity_commands.yaml")] if corrected else []
    return [
        node("robot_state_publisher", "robot_state_publisher", description),
        node("controller_manager", "ros2_control_node", CONFIG / "ros2_controllers.yaml", *corrections),
        node("controller_manager", "spawner", arguments=controllers),
        *(moveit_nodes(description) if moveit else []),
    ]


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("moveit", default_value="true", description="Start move_group."),
            DeclareLaunchArgument(
                "corrected",
                default_value="false",
                description="Give joint 4 its datasheet limit, and have the mock hardware report velocities.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )
