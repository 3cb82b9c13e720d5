"""A simulator with a clock of its own, five times as fast as ours. A reset lowers it only by one notch."""

import argparse

import rclpy
from geometry_msgs.msg import PointStamped, TwistStamped
from rclpy.time import Time
from std_srvs.srv import Empty, SetBool

parser = argparse.ArgumentParser()
parser.add_argument("--top", type=float, default=100)
parser.add_argument("--freezes", action="store_true", help="its clock stops at the first command")
options, _ = parser.parse_known_args()
height, ticks, frozen = 0.5, 0, False


def move(command):
    global height, frozen
    height, frozen = min(options.top, height + command.twist.linear.z), options.freezes


def reset(_request, response):
    global height, ticks
    height, ticks = max(0.0, height - 0.25), 0
    return response


def tick():
    global ticks
    ticks += not frozen
    message = PointStamped()
    message.header.stamp, message.point.z = Time(nanoseconds=ticks * 25_000_000).to_msg(), height
    publisher.publish(message)


rclpy.init()
node = rclpy.create_node("lift")
publisher = node.create_publisher(PointStamped, "height_v2", 10)
node.create_subscription(TwistStamped, "move_v1", move, 10)
node.create_service(Empty, "lower", reset)
node.create_service(SetBool, "echo", lambda request, _: SetBool.Response(success=request.data))
node.create_timer(0.005, tick)
rclpy.spin(node)
