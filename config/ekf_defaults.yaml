# ekf_node in three dimensions, with its default noise, from its first measurement on.
# See docs/robots/robot_localization.md.
include: [ekf/sensors.yaml]

target:
  name: robot_localization's ekf_node
  command: ros2 run robot_localization ekf_node --ros-args --params-file ekf/filter.yaml
  folder: .
  # Its own reset is among the inputs, and does not bring the default noise back.
  reset: restart
