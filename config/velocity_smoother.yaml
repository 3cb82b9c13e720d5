# Nav2's velocity smoother, held to its own parameters. See docs/robots/nav2.md.
target:
  name: Nav2's velocity smoother
  command: ros2 run nav2_velocity_smoother velocity_smoother --ros-args --params-file velocity_smoother/parameters.yaml
  folder: .
  startup: 60s
  memory: 300MB
  reset: {topic: /cmd_vel, hold: 50ms, every: 50ms}

inputs:
  - topic: /cmd_vel
    fields:
      header.stamp: {}
      twist.linear.x: {limits: [-0.4, 0.6]}
      twist.linear.y: {limits: [-0.3, 0.3]}
      twist.angular.z: {limits: [-1.5, 1.5]}
    seeds:
      - twist: {linear: {x: 0.5}, angular: {z: 1}}
  - topic: /odom
    fields:
      header.stamp: {}
      twist.twist.linear.x: {limits: [-0.4, 0.6]}
      twist.twist.angular.z: {limits: [-1.5, 1.5]}
  - lifecycle: /velocity_smoother
  - parameter: /velocity_smoother:feedback
    fields: {value: {choices: [CLOSED_LOOP, OPEN_LOOP, neither]}}
  - parameter: /velocity_smoother:m*_velocity
  - parameter: /velocity_smoother:max_*cel
  - parameter: /velocity_smoother:deadband_velocity
  - parameter: /velocity_smoother:scale_velocities
  - parameter: /velocity_smoother:smoothing_frequency
  - parameter: /velocity_smoother:velocity_timeout
  - parameter: /velocity_smoother:odom_*

# This makes it subscribe to odometry in open loop too, and forget what it has heard there.
prelude:
  - {parameter: /velocity_smoother:odom_duration, value: 0.1}

grammar:
  rules:
    case: [<step> <case>, <step> /cmd_vel, closed_loop /odom /cmd_vel, closed_loop /odom /odom /cmd_vel]
    step:
      - /cmd_vel
      - /velocity_smoother
      - /velocity_smoother:max_velocity
      - /velocity_smoother:min_velocity
      - /velocity_smoother:max_accel
      - /velocity_smoother:max_decel
      - /velocity_smoother:deadband_velocity
      - /velocity_smoother:scale_velocities
      - /velocity_smoother:smoothing_frequency
      - /velocity_smoother:velocity_timeout
  order: case
  steps:
    closed_loop: {parameter: /velocity_smoother:feedback, value: CLOSED_LOOP}

timing: {steps: 6, hold: 400ms, every: 50ms, pause: 1400ms, watch: 200ms}

signals:
  asked_linear: /cmd_vel.twist.linear
  asked_v: /cmd_vel.twist.linear.x
  asked_w: /cmd_vel.twist.angular.z
  v: /cmd_vel_smoothed.twist.linear.x
  sideways: /cmd_vel_smoothed.twist.linear.y
  w: /cmd_vel_smoothed.twist.angular.z
  open: /velocity_smoother:feedback == OPEN_LOOP
  frequency: /velocity_smoother:smoothing_frequency
  timeout: /velocity_smoother:velocity_timeout
  highest: /velocity_smoother:max_velocity
  lowest: /velocity_smoother:min_velocity
  decel: /velocity_smoother:max_decel
  max_v: /velocity_smoother:max_velocity[0]
  min_v: /velocity_smoother:min_velocity[0]
  max_w: /velocity_smoother:max_velocity[2]
  min_w: /velocity_smoother:min_velocity[2]
  accel_v: /velocity_smoother:max_accel[0]
  decel_v: /velocity_smoother:max_decel[0]
  deadband_v: /velocity_smoother:deadband_velocity[0]

define:
  # In closed loop the output follows odometry.
  open_loop: open == 1 and count(open) == 1
  just_spoke: age(v) < 10ms
  same_limits: steady(highest, 100ms) and steady(lowest, 100ms)
  same_command: steady(asked_v, 150ms) and held(is_finite(asked_linear) and is_finite(asked_w), 150ms)
  braking_time: max(highest / -decel, lowest / decel)

rules:
  # A limit may be lowered in motion, and the output then needs time to come down to it.
  speed_limit: >
    always open_loop and just_spoke and same_limits
    implies (rate(v) > 0 implies v <= max_v) and (rate(v) < 0 implies v >= min_v)
  turn_limit: >
    always open_loop and just_spoke and same_limits
    implies (rate(w) > 0 implies w <= max_w) and (rate(w) < 0 implies w >= min_w)
  # The output's stamps derive from the command's. With a second topic in it, the rate is taken by arrival, which jitters.
  acceleration: >
    always open_loop and just_spoke and held(deadband_v <= 0 and frequency >= 20, 300ms)
    and steady(accel_v, 300ms) and steady(decel_v, 300ms) and steady(frequency, 300ms)
    implies abs(rate(v + 0 * count(asked_v), 200ms)) <= 1.5 * max(accel_v, -decel_v)
  no_overshoot: >
    always open_loop and just_spoke and same_command
    implies (rate(v) > 0 implies v <= max(asked_v, 0)) and (rate(v) < 0 implies v >= min(asked_v, 0))
  deadband_is_zero: always just_spoke and steady(deadband_v, 100ms) implies v == 0 or abs(v) >= deadband_v
  # It falls silent once it has stopped, and also when it is deactivated.
  stops_on_timeout: >
    always open_loop and held(frequency >= 20, 1s)
    and steady(timeout, 1s) and steady(highest, 1s) and steady(lowest, 1s) and steady(decel, 1s)
    and age(asked_v) > max(timeout, 0) + braking_time + 300ms
    implies norm(v, sideways, w) == 0 or age(v) > 100ms
