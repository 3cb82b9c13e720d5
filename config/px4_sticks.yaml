# PX4 under stick commands, in each manual mode.
include: [px4/vehicle.yaml]

background:
  - {topic: /fmu/in/offboard_control_mode, every: 100ms, message: {position: true}}
  - {topic: /fmu/in/manual_control_input, every: 50ms, message: &centred {valid: true, data_source: 2}}

inputs:
  - topic: /fmu/in/manual_control_input
    fields:
      roll: {limits: [-1, 1]}
      pitch: {limits: [-1, 1]}
      yaw: {limits: [-1, 1]}
      throttle: {limits: [-1, 1]}
    seeds: [*centred]
  - topic: /fmu/in/vehicle_command
    fields: {}
    seeds:
      - {command: 176, param1: 1, param2: 3, from_external: true}    # position
      - {command: 176, param1: 1, param2: 2, from_external: true}    # altitude
      - {command: 176, param1: 1, param2: 7, from_external: true}    # stabilized
      - {command: 176, param1: 1, param2: 1, from_external: true}    # manual
      - {command: 176, param1: 1, param2: 5, from_external: true}    # acro

# Sticks mean nothing until a manual mode is chosen.
grammar:
  rules:
    flight: [<leg>, <leg> /fmu/in/manual_control_input, <leg> <leg>]
    leg: [/fmu/in/vehicle_command /fmu/in/manual_control_input]
  order: flight

timing: {steps: 4, hold: 2s, every: 50ms, pause: 0s}

signals:
  yaw_rate: /fmu/out/sensor_combined.gyro_rad[2]
  man_tilt_max: /vehicle:MPC_MAN_TILT_MAX
  man_y_max: /vehicle:MPC_MAN_Y_MAX
  vel_manual: /vehicle:MPC_VEL_MANUAL
  acc_hor: /vehicle:MPC_ACC_HOR

rules:
  manual_tilt: >
    always flying and (mode == 0 or mode == 1 or mode == 15) implies tolerate(lean <= slack * man_tilt_max * 1deg, 700ms)
  manual_yaw_rate: >
    always flying and (mode <= 2 or mode == 15) implies tolerate(abs(yaw_rate) <= slack * man_y_max * 1deg, 700ms)
  manual_speed: >
    always flying and mode == 2 implies tolerate(level_speed <= slack * vel_manual or rate(level_speed, 200ms) < -0.1, 1s)
  # Braking from another mode's speed may be harder.
  horizontal_acceleration: always flying and held(mode == 2, 1s) implies rate(level_speed, 400ms) <= slack * acc_hor
  hold_holds: null
  take_off_goes_up: null
  land_descends: null
