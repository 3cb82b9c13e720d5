#!/bin/bash
# gazebo.sh Twist|TwistStamped: ROBOTIS's Burger in Gazebo, headless, bridged to ROS.
set -eu

# As `ros2 pkg prefix`, which takes about as long to start as Gazebo does.
prefix() {
  local IFS=: place
  for place in ${AMENT_PREFIX_PATH:-}; do
    if [ -e "$place/share/ament_index/resource_index/packages/$1" ]; then
      echo "$place"
      return
    fi
  done
  echo "the package $1 is not installed, or its workspace is not sourced" >&2
  return 1
}

models=$(prefix turtlebot3_gazebo)/share/turtlebot3_gazebo/models
bridge=$(prefix ros_gz_bridge)/lib/ros_gz_bridge/parameter_bridge
export GZ_SIM_RESOURCE_PATH=$models
export GZ_IP=127.0.0.1 GZ_PARTITION=robofuzz_${ROS_DOMAIN_ID:-0}_$$
unset GZ_RELAY

gz sim -r -s --headless-rendering "$(dirname "$0")/room.sdf" &
"$bridge" \
  "/cmd_vel@geometry_msgs/msg/$1]gz.msgs.Twist" \
  "/odom@nav_msgs/msg/Odometry[gz.msgs.Odometry" \
  "/imu@sensor_msgs/msg/Imu[gz.msgs.IMU" \
  "/scan@sensor_msgs/msg/LaserScan[gz.msgs.LaserScan" \
  "/world/room/control@ros_gz_interfaces/srv/ControlWorld" &
wait -n
