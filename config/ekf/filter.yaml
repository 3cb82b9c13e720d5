# Wheel odometry, an IMU, an absolute pose, a pose that is used for its changes, and the commanded velocity.
# Each list is: position, orientation, their rates, and acceleration.
ekf_filter_node:
  ros__parameters:
    frequency: 30.0
    sensor_timeout: 0.1
    publish_acceleration: true
    smooth_lagged_data: true
    history_length: 1.0

    odom0: wheel_odom
    odom0_config: [false, false, false,  false, false, false,  true, true, true,  false, false, true,  false, false, false]

    imu0: imu
    imu0_config: [false, false, false,  true, true, false,  false, false, false,  true, true, true,  false, true, false]
    imu0_remove_gravitational_acceleration: true
    imu0_pose_rejection_threshold: 5.0
    imu0_twist_rejection_threshold: 5.0
    imu0_linear_acceleration_rejection_threshold: 5.0

    pose0: beacon_pose
    pose0_config: [true, true, true,  false, false, true,  false, false, false,  false, false, false,  false, false, false]

    pose1: visual_pose
    pose1_config: [true, true, false,  false, false, true,  false, false, false,  false, false, false,  false, false, false]
    pose1_differential: true
    pose1_rejection_threshold: 5.0

    use_control: true
    control_timeout: 0.2
    control_config: [true, false, false, false, false, true]
    acceleration_limits: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0]
    deceleration_limits: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0]
    acceleration_gains: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0]
    deceleration_gains: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0]
