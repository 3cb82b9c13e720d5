# robot_localization's ekf_node, for a robot on a flat floor. See docs/robots/robot_localization.md.
include: [ekf/sensors.yaml]

target:
  name: robot_localization's ekf_node
  command: ros2 run robot_localization ekf_node --ros-args --params-file ekf/filter.yaml --params-file ekf/planar.yaml
  folder: .
  reset: {service: /reset}
  rests_when: age(x) < 100ms and at_home

# The filter is silent until its first measurement.
prelude:
  - topic: /beacon_pose
    message: {header: {frame_id: odom}, pose: {pose: {position: {x: 1, y: 2}}}}

signals:
  z: /odometry/filtered.pose.pose.position.z
  attitude: /odometry/filtered.pose.pose.orientation
  asked_x: /set_pose/_request.pose.pose.pose.position.x

define:
  at_home: norm(x - 1, y - 2) < 0.001
  no_sensors: count(wheel_stamp) == 0 and count(imu_stamp) == 0 and count(beacon_stamp) == 0 and count(visual_stamp) == 0

rules:
  # After sensor_timeout it predicts without measurements.
  keeps_publishing: always age(x) < sensor_timeout + 400ms
  stays_flat: always abs(z) < 0.01 and tilt(attitude) < 0.01
  # A pose that it cannot use must leave the estimate where it was.
  takes_a_pose: >
    always no_sensors and count(control) == 0 and age(set_pose) > 200ms and age(x) < age(set_pose) and abs(asked_x) < 100
    implies near(x, asked_x, 0.05) or norm(x, y) > 0.001
