# Franka's limits for the Panda's joints, in radians and seconds.
signals:
  q1: /joint_states.position[panda_joint1]
  q2: /joint_states.position[panda_joint2]
  q3: /joint_states.position[panda_joint3]
  q4: /joint_states.position[panda_joint4]
  q5: /joint_states.position[panda_joint5]
  q6: /joint_states.position[panda_joint6]
  q7: /joint_states.position[panda_joint7]
  positions: /joint_states.position
  velocities: /joint_states.velocity

define:
  slack: 0.1deg
  window: 100ms

rules:
  joint_range: >
    always max(abs(q1), abs(q3), abs(q5), abs(q7)) <= 2.8973 + slack
    and abs(q2) <= 1.7628 + slack
    and q4 >= -3.0718 - slack and q4 <= -0.0698 + slack
    and q6 >= -0.0175 - slack and q6 <= 3.7525 + slack
  # Speeds come from the positions, so that they are judged whatever the robot says of them.
  # A control loop that was held up catches up in one jump, which `tolerate` lets pass.
  joint_speed: >
    always tolerate(
    max(abs(rate(q1, window)), abs(rate(q2, window)), abs(rate(q3, window)), abs(rate(q4, window))) <= 2.175 * 1.05
    and max(abs(rate(q5, window)), abs(rate(q6, window)), abs(rate(q7, window))) <= 2.61 * 1.05, 200ms)
  velocity_matches_motion: always tolerate(near(smooth(velocities, window), rate(positions, window), 0.2), 300ms)
