# ekf_node on a robot that stands still, while its sensors fail. See docs/faults.md.
target:
  name: robot_localization's ekf_node
  command: ros2 run robot_localization ekf_node --ros-args --params-file ekf/filter.yaml --params-file ekf/planar.yaml
  folder: .
  reset: {service: /reset}
  rests_when: age(x) < 100ms and error < 0.001

background:
  - topic: /wheel_odom
    every: 50ms
    message:
      child_frame_id: base_link
      twist:
        covariance: &six
          [0.01, 0, 0, 0, 0, 0,  0, 0.01, 0, 0, 0, 0,  0, 0, 0.01, 0, 0, 0,
           0, 0, 0, 0.01, 0, 0,  0, 0, 0, 0, 0.01, 0,  0, 0, 0, 0, 0, 0.01]
  - topic: /beacon_pose
    every: 100ms
    message: {header: {frame_id: odom}, pose: {pose: {position: {x: 1, y: 2}}, covariance: *six}}

inputs:
  - fault: /wheel_odom
  - fault: /beacon_pose

exclude: [/diagnostics]

timing: {steps: 3, hold: 800ms, pause: 0s, watch: 700ms}

signals:
  x: /odometry/filtered.pose.pose.position.x
  y: /odometry/filtered.pose.pose.position.y
  sensor_timeout: /ekf_filter_node:sensor_timeout

define:
  error: norm(x - 1, y - 2)

rules:
  # After sensor_timeout it predicts without measurements.
  keeps_publishing: always age(x) < sensor_timeout + 400ms
