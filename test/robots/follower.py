"""Follows base.py's odometry. It can be made to die of its silence."""

import sys
import time

import rclpy
from nav_msgs.msg import Odometry
from std_msgs.msg import Float64

rclpy.init()
node = rclpy.create_node("follower")
publisher = node.create_publisher(Float64, "seen", 10)
heard = []


def hear(odom):
    heard[:] = [time.monotonic()]
    publisher.publish(Float64(data=odom.twist.twist.linear.x))


def check():
    assert not heard or time.monotonic() - heard[0] < 1, "the base is gone"


node.create_subscription(Odometry, "odom", hear, 10)
if "--frail" in sys.argv:
    node.create_timer(0.05, check)
rclpy.spin(node)
