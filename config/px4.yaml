# PX4 under offboard setpoints and changes of mode.
include: [px4/vehicle.yaml]

inputs:
  - topic: /fmu/in/trajectory_setpoint
    # NaN means "do not control this".
    neutral: {position: &unset [.nan, .nan, .nan], velocity: *unset, acceleration: *unset, jerk: *unset, yaw: .nan, yawspeed: .nan}
    fields:
      position: {limits: [-15, 15]}
      velocity: {limits: [-12, 12]}
      acceleration: {limits: [-5, 5]}
      yaw: {limits: [-3.14, 3.14]}
      yawspeed: {limits: [-3.5, 3.5]}
    seeds:
      - {position: [2, 1, -10], velocity: *unset, acceleration: *unset, jerk: *unset, yawspeed: .nan}
      - {position: *unset, velocity: [1, 0, -0.5], acceleration: *unset, jerk: *unset, yaw: .nan}
      - {position: [0, 0, -10], velocity: *unset, acceleration: [1, 0, 0], jerk: *unset, yawspeed: .nan}
  - topic: /fmu/in/vehicle_command
    fields: {}
    seeds:
      - {command: 176, param1: 1, param2: 6, from_external: true}               # offboard
      - {command: 176, param1: 1, param2: 4, param3: 3, from_external: true}    # hold
      - {command: 21, param4: .nan, param5: .nan, param6: .nan, param7: .nan, from_external: true}    # land
      - {command: 22, param4: .nan, param5: .nan, param6: .nan, param7: .nan, from_external: true}    # take off
      - {command: 22, param7: .nan, from_external: true}    # the same, with its place left at zero

# It takes about 2 s to see whether the vehicle recovers.
timing: {steps: 3, hold: 600ms, every: 100ms, pause: 0s, watch: 2200ms}

signals:
  goal_x: /fmu/in/trajectory_setpoint.position[0]
  goal_y: /fmu/in/trajectory_setpoint.position[1]
  goal_z: /fmu/in/trajectory_setpoint.position[2]
  goal: /fmu/in/trajectory_setpoint.position
  goal_velocity: /fmu/in/trajectory_setpoint.velocity
  goal_acceleration: /fmu/in/trajectory_setpoint.acceleration

define:
  only_a_place: >
    is_finite(goal) and all(abs(finite(goal)) <= 100)
    and not any(is_finite(goal_velocity)) and not any(is_finite(goal_acceleration))
  # How fast it moves towards that place.
  approach: >
    (vx * (finite(goal_x) - x) + vy * (finite(goal_y) - y) + vz * (finite(goal_z) - z))
    / (0.1 + norm(finite(goal_x) - x, finite(goal_y) - y, finite(goal_z) - z))

rules:
  # With no setpoint it was hovering, so this needs no calm spell in the mode.
  take_off_stays_put: always count(goal) == 0 and mode == 17 implies level_speed < 1
  # Whatever came before, a vehicle that is told a place and moves away from it is turning round.
  recovers: >
    always flying and mode == 14 and only_a_place implies
    tolerate(approach > -2 or rate(norm(vx, vy, vz), 200ms) < -0.1, 700ms)
