# Franka's limits for the Panda's joints, in radians and seconds.
signals:
  q1: /joint_states.position[panda_joint1]
  q2: /joint_states.position[panda_joint2]
  q3: /joint_states.position[panda_joint3]
  q4: /joint_states.position[panda_joint4]
  q5: /joint_states.position[panda_joint5]
  q6: /joint_states.position[panda_joint6]
  q7: /joint_states.position[panda_joint7]
  v1: /panda_arm_controller/controller_state.reference.velocities[panda_joint1]
  v2: /panda_arm_controller/controller_state.reference.velocities[panda_joint2]
  v3: /panda_arm_controller/controller_state.reference.velocities[panda_joint3]
  v4: /panda_arm_controller/controller_state.reference.velocities[panda_joint4]
  v5: /panda_arm_controller/controller_state.reference.velocities[panda_joint5]
  v6: /panda_arm_controller/controller_state.reference.velocities[panda_joint6]
  v7: /panda_arm_controller/controller_state.reference.velocities[panda_joint7]
  positions: /joint_states.position
  velocities: /joint_states.velocity

define:
  slack: 0.1deg
  reported: smooth(velocities, 200ms)
  actual: rate(positions, 200ms)
  on_time: held(age(positions) < 60ms, 200ms)

rules:
  joint_range: >
    always max(abs(q1), abs(q3), abs(q5), abs(q7)) <= 2.8973 + slack
    and abs(q2) <= 1.7628 + slack
    and q4 >= -3.0718 - slack and q4 <= -0.0698 + slack
    and q6 >= -0.0175 - slack and q6 <= 3.7525 + slack
  # The speeds that the controller asks for. Those of positions are wild when the control loop is held up.
  joint_speed: >
    always max(abs(v1), abs(v2), abs(v3), abs(v4)) <= 2.175 * 1.02
    and max(abs(v5), abs(v6), abs(v7)) <= 2.61 * 1.02
  velocity_matches_motion: >
    always tolerate(on_time implies abs(reported - actual) <= 0.1 + 0.3 * abs(actual), 300ms)
