# MoveIt 2 with the Panda of moveit_resources, held to Franka's datasheet. See docs/robots/panda.md.
include: [panda/arm.yaml]

arguments:
  corrected: false    # true: joint 4 has its datasheet limit, and the mock hardware reports velocities

target:
  name: MoveIt 2 with the Panda
  command: ros2 launch panda/robot.launch.py corrected:=${corrected}
  folder: .
  ready: {topic: /panda_arm_controller/controller_state, service: /compute_ik, output: You can start planning now}
  # Planning is limited by time, so faster clocks make it fail.
  speed: 1

oracles:
  - python3 -m robofuzz_py.arm --group panda_arm --base panda_link0 --tip panda_link8 --base-frame world

inputs:
  - action: /move_action
    fields:
      request.goal_constraints[0].joint_constraints[0].position: {limits: [-2.8973, 2.8973]}
      request.goal_constraints[0].joint_constraints[1].position: {limits: [-1.7628, 1.7628]}
      request.goal_constraints[0].joint_constraints[2].position: {limits: [-2.8973, 2.8973]}
      request.goal_constraints[0].joint_constraints[3].position: {limits: [-3.0718, -0.0698]}
      request.goal_constraints[0].joint_constraints[4].position: {limits: [-2.8973, 2.8973]}
      request.goal_constraints[0].joint_constraints[5].position: {limits: [-0.0175, 3.7525]}
      request.goal_constraints[0].joint_constraints[6].position: {limits: [-2.8973, 2.8973]}
      request.goal_constraints[0].position_constraints[0].constraint_region.primitive_poses[0].position.x: &reach
        {limits: [-0.855, 0.855]}
      request.goal_constraints[0].position_constraints[0].constraint_region.primitive_poses[0].position.y: *reach
      request.goal_constraints[0].position_constraints[0].constraint_region.primitive_poses[0].position.z: &height
        {limits: [-0.36, 1.19]}
      request.goal_constraints[0].orientation_constraints[0].orientation: {}
      request.max_velocity_scaling_factor: {limits: [0.3, 1]}
      request.max_acceleration_scaling_factor: {limits: [0.3, 1]}
    seeds:
      - &nearby
        request:
          <<: &request
            group_name: panda_arm
            start_state: {is_diff: true}
            allowed_planning_time: 2
            max_velocity_scaling_factor: 1
            max_acceleration_scaling_factor: 1
          goal_constraints:
            - joint_constraints:
                - {joint_name: panda_joint1, position: 0.3, <<: &joint {tolerance_above: 0.001, tolerance_below: 0.001, weight: 1}}
                - {joint_name: panda_joint2, position: -0.5, <<: *joint}
                - {joint_name: panda_joint3, position: 0, <<: *joint}
                - {joint_name: panda_joint4, position: -2, <<: *joint}
                - {joint_name: panda_joint5, position: 0, <<: *joint}
                - {joint_name: panda_joint6, position: 1.5, <<: *joint}
                - {joint_name: panda_joint7, position: 0.785, <<: *joint}
        planning_options: &options
          planning_scene_diff: {is_diff: true, robot_state: {is_diff: true}}
      - request:
          <<: *request
          goal_constraints:
            - position_constraints:
                - header: {frame_id: world}
                  link_name: panda_link8
                  constraint_region:
                    primitives: [{type: 2, dimensions: [0.001]}]    # a sphere
                    primitive_poses: [{position: &position {x: 0.4, y: 0.1, z: 0.5}}]
                  weight: 1
              orientation_constraints:
                - header: {frame_id: world}
                  link_name: panda_link8
                  orientation: &downwards {x: 1, y: 0, z: 0, w: 0}
                  absolute_x_axis_tolerance: 0.01
                  absolute_y_axis_tolerance: 0.01
                  absolute_z_axis_tolerance: 0.01
                  weight: 1
        planning_options: *options
    neutral: *nearby

  - service: /compute_ik
    fields:
      ik_request.pose_stamped.pose.position.x: *reach
      ik_request.pose_stamped.pose.position.y: *reach
      ik_request.pose_stamped.pose.position.z: *height
      ik_request.pose_stamped.pose.orientation: {}
      ik_request.ik_link_name: {choices: [panda_link8, panda_hand]}
      ik_request.avoid_collisions: {}
      ik_request.timeout: {choices: [{sec: 1}, {nanosec: 900000000}]}
    seeds:
      - &in_front
        ik_request:
          group_name: panda_arm
          ik_link_name: panda_link8
          robot_state:
            is_diff: true
            joint_state:
              name: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
              position: [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
          pose_stamped: {header: {frame_id: world}, pose: {position: *position, orientation: *downwards}}
          avoid_collisions: true
          timeout: {sec: 1}
    neutral: *in_front

# It repeats each request, NaN and all.
exclude: [/pipeline_state]

timing: {steps: 2, hold: 1s, pause: 0s, answer: 15s, shrink: 60s}
