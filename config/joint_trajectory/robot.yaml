# An arm of two joints, one of them continuous, on mock hardware that does exactly as it is told.
robot_state_publisher:
  ros__parameters:
    robot_description: |
      <robot name="arm">
        <link name="base_link"/>
        <link name="upper_arm"/>
        <link name="hand"/>
        <joint name="shoulder" type="revolute">
          <parent link="base_link"/><child link="upper_arm"/><axis xyz="0 1 0"/>
          <limit lower="-3" upper="3" velocity="10" effort="10"/>
        </joint>
        <joint name="wrist" type="continuous">
          <parent link="upper_arm"/><child link="hand"/><origin xyz="0.3 0 0"/><axis xyz="1 0 0"/>
        </joint>
        <ros2_control name="motors" type="system">
          <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
          <joint name="shoulder">
            <command_interface name="position"/>
            <command_interface name="velocity"/>
            <state_interface name="position"><param name="initial_value">0.5</param></state_interface>
            <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
          </joint>
          <joint name="wrist">
            <command_interface name="position"/>
            <command_interface name="velocity"/>
            <state_interface name="position"><param name="initial_value">0</param></state_interface>
            <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
          </joint>
        </ros2_control>
      </robot>

controller_manager:
  ros__parameters:
    update_rate: 25
    arm: {type: joint_trajectory_controller/JointTrajectoryController}

arm:
  ros__parameters:
    joints: [shoulder, wrist]
    command_interfaces: [position, velocity]
    state_interfaces: [position, velocity]
    allow_partial_joints_goal: true
    allow_integration_in_goal_trajectories: true
    constraints:
      goal_time: 0.2
      shoulder: {goal: 0.01}
      wrist: {goal: 0.01}
