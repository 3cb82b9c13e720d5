# For a robot on a flat floor, with noise of its own.
ekf_filter_node:
  ros__parameters:
    two_d_mode: true
    process_noise_covariance: [0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.1, 0.1, 0.1]
    initial_estimate_covariance: [0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.1, 0.1, 0.1]
