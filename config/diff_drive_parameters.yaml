# diff_drive_controller's parameters, which it reads only when it is configured. See docs/robots/ros2_control.md.
include: [diff_drive.yaml]

target:
  # With the parameters that were put back.
  reset:
    - &deactivate
      service: /controller_manager/switch_controller
      request: {deactivate_controllers: [base], strictness: 2}
    - &configure {service: /controller_manager/configure_controller, request: {name: base}}
    - &activate
      service: /controller_manager/switch_controller
      request: {activate_controllers: [base], strictness: 2, activate_asap: true}
    - {topic: /base/cmd_vel, hold: 250ms, every: 50ms, message: {}}

inputs:
  - topic: /base/cmd_vel
    fields:
      twist.linear.x: {min: -1, max: 1}
      twist.angular.z: {min: -2, max: 2}
  - service: /controller_manager/switch_controller
    fields: {}
    seeds:
      - {deactivate_controllers: [base], strictness: 2}
      - {activate_controllers: [base], strictness: 2, activate_asap: true}
  - {service: /controller_manager/configure_controller, fields: {}, seeds: [{name: base}]}
  - {parameter: /base:wheel_radius, fields: {value: {choices: [0.05, 0.1, 0.2]}}}
  - {parameter: /base:wheel_separation_multiplier, fields: &multiplier {value: {choices: [0.0, 1.0, 1.1]}}}
  - {parameter: /base:left_wheel_radius_multiplier, fields: *multiplier}
  - parameter: /base:open_loop
  - parameter: /base:position_feedback
  - {parameter: /base:cmd_vel_timeout, fields: {value: {choices: [0.0, 0.25, 1.0]}}}
  - {parameter: /base:velocity_rolling_window_size, fields: {value: {choices: [0, 1, 5]}}}
  - parameter: /base:pose_covariance_diagonal
    fields: {value: {choices: [[], [0.1, 0.1, 0.1], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]}}

grammar:
  rules:
    case: [<change> deactivate configure activate <drive>, <drive> <change> deactivate configure activate <drive>]
    drive: [cruise, speed, /base/cmd_vel]
    change:
      - <mode>
      - /base:wheel_radius
      - /base:wheel_separation_multiplier
      - /base:left_wheel_radius_multiplier
      - /base:open_loop
      - /base:position_feedback
      - /base:cmd_vel_timeout
      - /base:velocity_rolling_window_size
      - /base:pose_covariance_diagonal
    mode: [no_timeout, no_window, open_loop, no_positions, larger_wheels]
  order: case
  steps:
    deactivate: *deactivate
    configure: *configure
    activate: *activate
    # Long enough for the topics that it has just made anew to be discovered.
    cruise: {topic: /base/cmd_vel, hold: 2s, every: 50ms, message: {linear: {x: 0.3}, angular: {z: 0.5}}}
    speed: {topic: /base/cmd_vel, hold: 2s, every: 50ms, message: {linear: {x: 1}}}
    no_timeout: {parameter: /base:cmd_vel_timeout, value: 0.0}
    no_window: {parameter: /base:velocity_rolling_window_size, value: 0}
    open_loop: {parameter: /base:open_loop, value: true}
    no_positions: {parameter: /base:position_feedback, value: false}
    larger_wheels: {parameter: /base:wheel_radius, value: 0.2}
  seeds:
    - no_timeout deactivate configure activate cruise
    - no_window deactivate configure activate cruise
    - open_loop deactivate configure activate speed
    - no_positions deactivate configure activate cruise
    - speed larger_wheels deactivate configure activate cruise

timing: {steps: 6, pause: 0s, watch: 300ms}

signals:
  configured: /controller_manager/configure_controller/_response.ok
  activating: /controller_manager/switch_controller/_request.activate_asap

rules:
  # The manager cleans an inactive controller up first.
  reconfigures: always activating == 0 and age(configured) < age(activating) implies configured == 1
  acceleration_limits: null
  stops: null
  wheels: null
