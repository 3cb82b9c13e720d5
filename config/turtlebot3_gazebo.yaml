# ROBOTIS's Burger model in Gazebo Harmonic. Needs turtlebot3_gazebo and ros_gz_bridge.
include: [turtlebot3/upstream.yaml]

arguments:
  cmd_vel_type: TwistStamped    # or Twist

target:
  name: ROBOTIS's TurtleBot3 Burger in Gazebo
  command: [bash, turtlebot3/gazebo.sh, "${cmd_vel_type}"]
  folder: .
  startup: 2min
  ready: {topic: /scan}
  # Time stands still while a scan is rendered, which is slow without a GPU.
  hang_after: 30s
  clock: {topic: /imu}
  reset: {service: /world/room/control, request: {world_control: {reset: {all: true}}}}
  rests_when: at_rest and norm(position) < 0.001

# A trial that crashes Gazebo costs a restart.
timing: {shrink: 1min}
