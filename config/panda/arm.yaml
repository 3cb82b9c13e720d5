# What the Panda's two profiles share: its way home, and its controller's errors.
include: [datasheet.yaml]

target:
  startup: 120s
  # Straight to the controller, which needs no plan and so cannot be stuck.
  reset:
    action: /panda_arm_controller/follow_joint_trajectory
    goal:
      trajectory:
        joint_names: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
        points:
          - positions: [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
            time_from_start: {nanosec: 100000000}
  rests_when: held(norm(q1, q2 + 0.785, q3, q4 + 2.356, q5, q6 - 1.571, q7 - 0.785) < 1e-6, 100ms)

signals:
  error1: /panda_arm_controller/controller_state.error.positions[panda_joint1]
  error2: /panda_arm_controller/controller_state.error.positions[panda_joint2]
  error3: /panda_arm_controller/controller_state.error.positions[panda_joint3]
  error4: /panda_arm_controller/controller_state.error.positions[panda_joint4]
  error5: /panda_arm_controller/controller_state.error.positions[panda_joint5]
  error6: /panda_arm_controller/controller_state.error.positions[panda_joint6]
  error7: /panda_arm_controller/controller_state.error.positions[panda_joint7]

feedback:
  control_error1: abs(error1)
  control_error2: abs(error2)
  control_error3: abs(error3)
  control_error4: abs(error4)
  control_error5: abs(error5)
  control_error6: abs(error6)
  control_error7: abs(error7)
