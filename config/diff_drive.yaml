# ros2_control's diff_drive_controller on mock hardware. See docs/robots/ros2_control.md.
target:
  name: diff_drive_controller
  command: >
    ./run.sh robot_state_publisher robot_state_publisher --ros-args --params-file diff_drive/robot.yaml &
    exec ./run.sh controller_manager ros2_control_node --ros-args --params-file diff_drive/robot.yaml
  folder: .
  startup: 2min
  ready: {topic: /base/odom}
  reset:
    - &activate
      service: /controller_manager/switch_controller
      request: {activate_controllers: [wheels, base], strictness: 1}
    - {topic: /base/cmd_vel, message: {}}
  rests_when: running and stopped and norm(speed, turn) < 1e-6

# What a spawner would do. The manager refuses each of these for a controller that is active.
prelude:
  - {service: /controller_manager/load_controller, request: {name: wheels}}
  - {service: /controller_manager/load_controller, request: {name: base}}
  - {service: /controller_manager/configure_controller, request: {name: wheels}}
  - {service: /controller_manager/configure_controller, request: {name: base}}
  - *activate

inputs:
  - topic: /base/cmd_vel
    fields:
      header.stamp: {}
      twist.linear.x: {limits: [0.5, -0.3]}
      twist.angular.z: {limits: [1.5, -1.2]}
    seeds:
      - &curve {linear: {x: 0.3}, angular: {z: 0.5}}
  - service: /controller_manager/switch_controller
    fields:
      activate_controllers: {choices: [[], [base]]}
      deactivate_controllers: {choices: [[], [base]]}
      strictness: {choices: [1, 2]}
      activate_asap: {}
    seeds:
      - {deactivate_controllers: [base], strictness: 2}

# A command that is ignored does harm only to a base that is moving.
grammar:
  rules:
    case: [<any>, drive <any>, drive <any> <any>]
    any: [/base/cmd_vel, /controller_manager/switch_controller, nonsense]
  order: case
  steps:
    drive: {topic: /base/cmd_vel, hold: 800ms, every: 50ms, message: *curve}
    nonsense: {topic: /base/cmd_vel, hold: 1s, every: 50ms, message: {linear: {x: .nan}}}
  seeds: [drive nonsense]

exclude: [/wheels/dynamic_joint_states, /controller_manager/introspection_data/*, /diagnostics]

timing: {steps: 4, hold: 1200ms, every: 50ms, pause: 600ms, watch: 900ms}

signals:
  v: /base/cmd_vel.twist.linear.x
  w: /base/cmd_vel.twist.angular.z
  sent: /base/cmd_vel.header.stamp
  switch: /controller_manager/switch_controller/_request.strictness
  limited_v: /base/cmd_vel_out.twist.linear.x
  limited_w: /base/cmd_vel_out.twist.angular.z
  now: /base/cmd_vel_out.header.stamp
  left: /wheels/joint_states.velocity[left]
  right: /wheels/joint_states.velocity[right]
  speed: /base/odom.twist.twist.linear.x
  turn: /base/odom.twist.twist.angular.z
  radius: /base:wheel_radius
  separation: /base:wheel_separation
  timeout: /base:cmd_vel_timeout
  max_v: /base:linear.x.max_velocity
  min_v: /base:linear.x.min_velocity
  max_w: /base:angular.z.max_velocity
  min_w: /base:angular.z.min_velocity
  speed_up: /base:linear.x.max_acceleration
  brake: /base:linear.x.max_deceleration
  speed_up_reverse: /base:linear.x.max_acceleration_reverse
  brake_reverse: /base:linear.x.max_deceleration_reverse
  turn_up: /base:angular.z.max_acceleration

define:
  running: age(limited_v) < 150ms
  stopped: left == 0 and right == 0
  # Deactivation stops the wheels at once.
  never_switched: count(switch) == 0
  within_limits: limited_v >= min_v and limited_v <= max_v and limited_w >= min_w and limited_w <= max_w
  valid: v >= min_v and v <= max_v and w >= min_w and w <= max_w
  fresh: age(v) < 150ms and abs(now - sent) < 0.15
  commanded: valid and steady(v, 600ms) and steady(w, 600ms) and held(fresh and running, 600ms)
  reached: near(limited_v, v, 1e-6) and near(limited_w, w, 1e-6)
  usable: is_finite(v) and is_finite(w) and age(v) < timeout
  cruising: steady(limited_v, 300ms) and steady(limited_w, 300ms) and held(running, 300ms)
  # The odometry divides by a period that jitters.
  odometry_agrees: near(speed, limited_v, 0.15) and near(turn, limited_w, 0.45)

rules:
  speed_limits: always within_limits
  acceleration_limits: >
    always never_switched implies abs(rate(limited_w)) <= 1.01 * turn_up
    and (held(limited_v > 0, 50ms) implies rate(limited_v) <= 1.01 * speed_up and rate(limited_v) >= 1.01 * brake)
    and (held(limited_v < 0, 50ms)
    implies rate(limited_v) >= 1.01 * speed_up_reverse and rate(limited_v) <= 1.01 * brake_reverse)
  obeys: always commanded implies reached
  # Long enough for the timeout and for braking.
  stops: always held(not usable, 600ms) implies stopped
  wheels: >
    always tolerate(cruising implies near(radius * (right + left) / 2, limited_v, 1e-6)
    and near(radius * (right - left) / separation, limited_w, 1e-6), 200ms)
  odometry: always tolerate(cruising implies odometry_agrees, 300ms)
