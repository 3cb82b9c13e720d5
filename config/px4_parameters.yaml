# PX4 under changes to its limits, within and beyond their documented ranges, while it flies short hops.
include: [px4/vehicle.yaml]

inputs:
  - parameter: /vehicle:MPC_*_VEL_MAX*
  - parameter: /vehicle:MPC_Z_V_AUTO_*
  - parameter: /vehicle:MPC_ACC_*_MAX
  - parameter: /vehicle:MPC_JERK_*
  - parameter: /vehicle:MPC_TILTMAX_*
  - parameter: /vehicle:MPC_*_SPEED
  - topic: /fmu/in/trajectory_setpoint
    fields:
      position[0]: {min: -8, max: 8}
      position[1]: {min: -8, max: 8}
    seeds:
      - {position: [5, 0, -10], velocity: &unset [.nan, .nan, .nan], acceleration: *unset, jerk: *unset, yawspeed: .nan}
  - topic: /fmu/in/vehicle_command
    fields: {}
    seeds:
      - {command: 176, param1: 1, param2: 4, param3: 3, from_external: true}    # hold
      - {command: 21, param4: .nan, param5: .nan, param6: .nan, param7: .nan, from_external: true}    # land

timing: {steps: 4, hold: 600ms, every: 100ms, pause: 0s, watch: 2200ms}

rules:
  take_off_goes_up: null
