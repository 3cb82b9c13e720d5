# A small omnidirectional base that stops within half a second.
velocity_smoother:
  ros__parameters:
    bond_heartbeat_period: 0.0
    enable_stamped_cmd_vel: true
    stamp_smoothed_velocity_with_smoothing_time: true
    smoothing_frequency: 25.0
    velocity_timeout: 0.4
    max_velocity: [0.6, 0.3, 1.5]
    min_velocity: [-0.4, -0.3, -1.5]
    max_accel: [1.2, 1.0, 4.0]
    max_decel: [-1.5, -1.0, -4.0]
