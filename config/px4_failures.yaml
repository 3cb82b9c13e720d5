# PX4 in a hover while its simulated GPS, barometer and compass fail. See docs/robots/px4.md.
include: [px4/vehicle.yaml]

# Under SIH these are how a sensor fails: only the link to an outside simulator obeys MAV_CMD_INJECT_FAILURE for them.
inputs:
  - {parameter: /vehicle:SIM_GPS_USED, fields: {value: {choices: [0, 3, 10]}}}    # satellites; under 4 there is no fix
  - {parameter: /vehicle:SIM_BARO_OFF_P, fields: {value: {min: -1000, max: 1000}}}    # pascals
  - {parameter: /vehicle:SIM_MAG_OFFSET_*, fields: {value: {min: -1, max: 1}}}    # gauss

# One at a time: with no GPS, nothing could tell that the barometer lies.
timing: {steps: 1, watch: 5s}

signals:
  true_latitude: /mavlink/hil_state_quaternion.values[lat]
  true_longitude: /mavlink/hil_state_quaternion.values[lon]
  true_altitude: /mavlink/hil_state_quaternion.values[alt]
  altitude: /fmu/out/vehicle_global_position.alt
  doubt: /fmu/out/vehicle_local_position.eph
  trusted: /fmu/out/vehicle_local_position.xy_valid

define:
  place_error: distance(estimate, true_latitude / 1e7, true_longitude / 1e7)
  height_error: abs(altitude - true_altitude / 1000)

rules:
  # Without GPS it drifts, and must say by how much.
  knows_where_it_is: always flying and trusted == 1 implies place_error < 5 + 3 * doubt and height_error < 5
  hold_holds: null
  take_off_goes_up: null
  land_descends: null
