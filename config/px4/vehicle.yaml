# What all of PX4's profiles share: the quadcopter in SITL, hovering 10 m up before each case, and its rules.
# Its frames point north, east and down.
arguments:
  build: ""     # PX4's build folder; empty to look for `px4` on PATH, and then in ~/PX4-Autopilot
  speed: 8      # the most that the simulator runs faster than real time

target:
  name: PX4 in SITL
  command: [bash, sitl, "${build}", "${speed}"]
  folder: .
  speed: 1      # it has a faster clock of its own
  clock: {topic: /fmu/out/sensor_combined}
  startup: 60s
  hang_after: 10s
  reset:
    - topic: /fmu/in/trajectory_setpoint
      message: {position: [0, 0, -10], velocity: &unset [.nan, .nan, .nan], acceleration: *unset, jerk: *unset, yawspeed: .nan}
    - topic: /fmu/in/vehicle_command      # offboard mode
      message: {command: 176, param1: 1, param2: 6, from_external: true}
    - topic: /fmu/in/vehicle_command      # arm
      at: 150ms
      message: {command: 400, param1: 1, from_external: true}
  rests_when: >
    armed == 2 and mode == 14 and norm(x, y, z + 10) < 0.5 and norm(vx, vy, vz) < 0.3
    and lean < 3deg and abs(yaw(attitude)) < 10deg

background:
  - {topic: /fmu/in/offboard_control_mode, every: 100ms, message: {position: true}}

exclude:
  - /fmu/out/vehicle_odometry      # it repeats the local position and the attitude

signals:
  mode: /fmu/out/vehicle_status.nav_state
  armed: /fmu/out/vehicle_status.arming_state
  x: /fmu/out/vehicle_local_position.x
  y: /fmu/out/vehicle_local_position.y
  z: /fmu/out/vehicle_local_position.z
  vx: /fmu/out/vehicle_local_position.vx
  vy: /fmu/out/vehicle_local_position.vy
  vz: /fmu/out/vehicle_local_position.vz
  attitude: /fmu/out/vehicle_attitude.q
  gyro: /fmu/out/sensor_combined.gyro_rad
  gps: /fmu/out/vehicle_gps_position
  estimate: /fmu/out/vehicle_global_position
  # The position controller's own setpoint, which is NaN where it does not control.
  target_vx: /mavlink/position_target_local_ned.values[vx]
  target_vy: /mavlink/position_target_local_ned.values[vy]
  target_vz: /mavlink/position_target_local_ned.values[vz]
  true_roll_rate: /mavlink/hil_state_quaternion.values[rollspeed]
  true_pitch_rate: /mavlink/hil_state_quaternion.values[pitchspeed]
  true_yaw_rate: /mavlink/hil_state_quaternion.values[yawspeed]
  xy_vel_max: /vehicle:MPC_XY_VEL_MAX
  z_vel_max_up: /vehicle:MPC_Z_VEL_MAX_UP
  z_vel_max_dn: /vehicle:MPC_Z_VEL_MAX_DN
  acc_up_max: /vehicle:MPC_ACC_UP_MAX
  acc_down_max: /vehicle:MPC_ACC_DOWN_MAX
  tiltmax_air: /vehicle:MPC_TILTMAX_AIR

define:
  level_speed: norm(vx, vy)
  lean: tilt(attitude)
  flying: armed == 2 and z < -1
  calm: flying and norm(vx, vy, vz) < 0.3 and lean < 3deg
  # Position, the automatic modes and offboard; then Altitude too.
  guided: mode >= 2 and mode <= 5 or mode == 14 or mode == 17 or mode == 18
  holds_height: guided or mode == 1
  velocity_controlled: flying and guided and is_finite(target_vx)
  climb_controlled: flying and holds_height and is_finite(target_vz)
  # PX4 limits setpoints, and the motion overshoots them.
  slack: 1.25

# A limit that is set below its documented range counts as the least of that range. A vehicle that is over a
# limit because the mode or the limit has just changed must at least be slowing down.
rules:
  horizontal_speed: >
    always velocity_controlled implies
    tolerate(level_speed <= slack * max(xy_vel_max, 0) + 0.5 or rate(level_speed, 200ms) < -0.1, 1s)
  climb_rate: >
    always climb_controlled implies tolerate(-vz <= slack * max(z_vel_max_up, 0.5) + 0.2 or rate(vz, 200ms) > 0.1, 500ms)
  descent_rate: >
    always climb_controlled implies tolerate(vz <= slack * max(z_vel_max_dn, 0.5) + 0.2 or rate(vz, 200ms) < -0.1, 500ms)
  vertical_acceleration: >
    always climb_controlled implies
    -rate(vz, 400ms) <= slack * max(acc_up_max, 2) and rate(vz, 400ms) <= slack * max(acc_down_max, 2)
  max_tilt: >
    always flying and guided implies tolerate(lean <= slack * max(tiltmax_air, 20) * 1deg, 700ms)
  in_control: always flying and mode != 10 implies tolerate(lean < 90deg and norm(gyro) < 6, 1s)
  no_collision: always z < -0.5 or vz < 2 * max(z_vel_max_dn, 1.5) or not holds_height
  hold_holds: >
    always held(mode == 4 and calm, 300ms) implies
    (always[0, 1500ms] norm(vx, vy, vz) < 1) or eventually[0, 1500ms] mode != 4
  take_off_goes_up: >
    always held(mode == 17 and calm, 300ms) implies
    (always[0, 1500ms] level_speed < 1 and vz < 0.5) or eventually[0, 1500ms] mode != 17
  land_descends: always held(mode == 18 and calm, 300ms) implies eventually[0, 1500ms] (mode != 18 or vz > 0.3)

feedback:
  # SIH has one IMU, so the simulator's truth stands in for a second.
  imu_gap: abs(norm(gyro) - norm(true_roll_rate, true_pitch_rate, true_yaw_rate))
  gps_gap: distance(gps, estimate)
  control_error: norm(vx - target_vx, vy - target_vy, vz - target_vz)
