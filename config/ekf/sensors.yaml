# The inputs of ekf_node under filter.yaml, and the rules that hold in two dimensions and in three.
inputs:
  - topic: /wheel_odom
    fields:
      header.stamp: {}
      twist.twist.linear.x: {limits: [-2, 2]}
      twist.twist.angular.z: {limits: [-2, 2]}
      twist.covariance: {}
    seeds:
      - child_frame_id: base_link
        twist:
          twist: {linear: {x: 0.5}}
          covariance: &six
            [0.01, 0, 0, 0, 0, 0,  0, 0.01, 0, 0, 0, 0,  0, 0, 0.01, 0, 0, 0,
             0, 0, 0, 0.01, 0, 0,  0, 0, 0, 0, 0.01, 0,  0, 0, 0, 0, 0, 0.01]
  - topic: /imu
    fields:
      header.stamp: {}
      orientation: {}
      angular_velocity.z: {limits: [-2, 2]}
      angular_velocity_covariance: {}
      linear_acceleration.y: {}
    seeds:
      - header: {frame_id: base_link}
        orientation_covariance: &three [0.01, 0, 0,  0, 0.01, 0,  0, 0, 0.01]
        angular_velocity_covariance: *three
        linear_acceleration: {z: 9.80665}
        linear_acceleration_covariance: *three
  - topic: /beacon_pose
    fields: &pose_fields
      header.stamp: {}
      pose.pose.position.x: {}
      pose.pose.orientation: {}
      pose.covariance: {}
    seeds:
      - &pose {header: {frame_id: odom}, pose: {pose: {position: {x: 2, y: 2}}, covariance: *six}}
  - topic: /visual_pose
    fields: *pose_fields
    seeds: [*pose]
  - topic: /cmd_vel
    fields: {linear.x: {}, angular.z: {}}
  - service: /set_pose
    fields:
      pose.header: {}
      pose.pose.pose.position.x: {}
      pose.pose.pose.orientation: {}
      pose.pose.covariance: {}
    seeds:
      - {pose: *pose}
      # As RViz sends it, although this filter knows no map.
      - {pose: {<<: *pose, header: {frame_id: map}}}

exclude: [/diagnostics]

timing: {steps: 4, hold: 1s, every: 50ms, pause: 600ms, watch: 600ms}

signals:
  x: /odometry/filtered.pose.pose.position.x
  y: /odometry/filtered.pose.pose.position.y
  velocity: /odometry/filtered.twist.twist.linear
  speed: /odometry/filtered.twist.twist.linear.x
  now: /odometry/filtered.header.stamp
  wheel_speed: /wheel_odom.twist.twist.linear.x
  wheel_variance: /wheel_odom.twist.covariance[0]
  wheel_stamp: /wheel_odom.header.stamp
  beacon_x: /beacon_pose.pose.pose.position.x
  beacon_variance: /beacon_pose.pose.covariance[0]
  beacon_stamp: /beacon_pose.header.stamp
  imu_stamp: /imu.header.stamp
  visual_stamp: /visual_pose.header.stamp
  set_pose: /set_pose/_request.pose.header.stamp
  control: /cmd_vel.linear.x
  sensor_timeout: /ekf_filter_node:sensor_timeout

define:
  # The filter weighs its sensors against each other, so each is judged while it is the only one.
  others_quiet: command(imu_stamp, 600ms) == 0 and command(visual_stamp, 600ms) == 0 and count(set_pose) == 0
  wheels_sure: >
    age(wheel_stamp) < 150ms and abs(now - wheel_stamp) < 0.2
    and abs(wheel_speed) <= 2 and wheel_variance > 0 and wheel_variance <= 0.01
  beacon_sure: >
    age(beacon_stamp) < 150ms and abs(now - beacon_stamp) < 0.2
    and abs(beacon_x) <= 10 and beacon_variance > 0 and beacon_variance <= 0.01

rules:
  # It lags by a share of each jump, so a wild speed just before would explain any error.
  follows_the_wheels: >
    (always abs(command(wheel_speed)) <= 20) implies
    always others_quiet and count(beacon_stamp) == 0 and held(wheels_sure, 600ms) and steady(wheel_speed, 600ms)
    implies near(speed, wheel_speed, 0.3)
  # A large jump leaves a velocity, with which it overshoots.
  follows_the_beacon: >
    always others_quiet and count(wheel_stamp) == 0 and held(beacon_sure, 600ms) and steady(beacon_x, 600ms)
    and norm(velocity) < 2 implies near(x, beacon_x, 0.5)
