"""Prints the speed of each command that a TurtleBot3 gets."""

import rclpy
from geometry_msgs.msg import TwistStamped

rclpy.init()
node = rclpy.create_node("tachograph")
node.create_subscription(TwistStamped, "cmd_vel", lambda sent: print(sent.twist.linear.x, flush=True), 100)
rclpy.spin(node)
