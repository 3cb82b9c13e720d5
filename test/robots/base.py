"""A small drive base for tests: it follows cmd_vel, publishes odom and can be reset."""

import argparse
import ctypes
import math
import os
import signal
import socket
import struct
import time

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_srvs.srv import Empty

parser = argparse.ArgumentParser()
parser.add_argument("--top-speed", type=float, default=math.inf, help="clamp, and drop what is not finite")
parser.add_argument("--command-topic", default="cmd_vel")
parser.add_argument("--log", help="append each command's speed to this file")
parser.add_argument("--broken-reset", action="store_true")
parser.add_argument("--hold", help="keep a handle on this file, without opening the device behind it")
parser.add_argument("--hold-after", type=int, default=0, help="commands before it does so")
parser.add_argument("--connect", help="point a UDP socket at this address; nothing is sent")
parser.add_argument("--listen", help="bind a TCP server to this address")
parser.add_argument(
    "--listen-directly", help="the same, as a static program does: past any preloaded library"
)
parser.add_argument("--limits", help="write the server's device here, and whether real time is to be had")
parser.add_argument("--stubborn-child", action="store_true")
options, _ = parser.parse_known_args()

if options.stubborn_child and os.fork() == 0:
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if os.fork() == 0:
        time.sleep(600)
    os._exit(0)
if options.connect:
    link = socket.socket(type=socket.SOCK_DGRAM)
    link.connect((options.connect, 9))
if options.listen:
    server = socket.create_server((options.listen, 0))
if options.listen_directly:
    server = socket.socket()
    address = struct.pack("=HH4s8x", socket.AF_INET, 0, socket.inet_aton(options.listen_directly))
    ctypes.CDLL("libc.so.6").bind(server.fileno(), address, len(address))
    server.listen()
if options.limits:
    with open(options.limits, "w") as limits:
        print(
            server.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16).rstrip(b"\0").decode(),
            file=limits,
        )
        try:
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
        except PermissionError:
            print("no real time", file=limits)

rclpy.init()
node = rclpy.create_node("base")
odom = Odometry()
commands = 0


def hold_device():
    if options.hold and commands == options.hold_after:
        os.open(options.hold, os.O_PATH)


def drive(command):
    global commands
    commands += 1
    hold_device()
    speed = command.linear.x
    if options.log:
        with open(options.log, "a") as log:
            print(speed, file=log)
    if options.top_speed < math.inf:
        speed = max(-options.top_speed, min(options.top_speed, speed)) if math.isfinite(speed) else 0.0
    odom.twist.twist.linear.x = speed


def tick():
    odom.header.stamp = node.get_clock().now().to_msg()
    odom.pose.pose.position.x += odom.twist.twist.linear.x * 0.02
    publisher.publish(odom)


def reset(_request, response):
    if not options.broken_reset:
        odom.twist.twist.linear.x = odom.pose.pose.position.x = 0.0
    return response


hold_device()
publisher = node.create_publisher(Odometry, "odom", 10)
node.create_subscription(Twist, options.command_topic, drive, 10)
node.create_service(Empty, "reset", reset)
node.create_timer(0.02, tick)
rclpy.spin(node)
