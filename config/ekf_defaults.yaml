# ekf_node in three dimensions, with its default noise, from its first measurement on.
# See docs/robots/robot_localization.md.
include: [ekf/sensors.yaml]

target:
  name: robot_localization's ekf_node
  command: ros2 run robot_localization ekf_node --ros-args --params-file ekf/filter.yaml
  folder: .
  # Its own reset is among the inputs, and does not bring the default noise back.
  reset: restart

inputs:
  - service: /reset
  - topic: /beacon_pose
    fields:
      pose.pose.position.x: {}
      pose.pose.orientation: {}
      pose.covariance[0]: {}
    seeds:
      - &here
        header: {frame_id: odom}
        pose:
          pose: {position: {x: 2}}
          covariance: &six
            [0.01, 0, 0, 0, 0, 0,  0, 0.01, 0, 0, 0, 0,  0, 0, 0.01, 0, 0, 0,
             0, 0, 0, 0.01, 0, 0,  0, 0, 0, 0, 0.01, 0,  0, 0, 0, 0, 0, 0.01]
  - topic: /wheel_odom
    fields:
      twist.twist.linear.x: {limits: [-2, 2]}
      twist.twist.angular.z: {limits: [-2, 2]}
    seeds:
      - {child_frame_id: base_link, twist: {twist: {linear: {x: 0.5}}, covariance: *six}}

grammar:
  rules:
    case: [<step> <step>, <step> <step> <step>]
    step: [/reset, /beacon_pose, /wheel_odom, here, there]
  order: case
  steps:
    here: {topic: /beacon_pose, hold: 1s, every: 50ms, message: *here}
    there:
      topic: /beacon_pose
      hold: 1s
      every: 50ms
      message: {header: {frame_id: odom}, pose: {pose: {position: {x: 5}}, covariance: *six}}
  seeds: [here there, /reset here there]
