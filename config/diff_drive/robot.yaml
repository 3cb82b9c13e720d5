# A two-wheeled base on mock hardware. No two of its limits are equal, so that a mix-up shows.
robot_state_publisher:
  ros__parameters:
    robot_description: |
      <robot name="base">
        <link name="base_link"/>
        <link name="left_wheel"/>
        <link name="right_wheel"/>
        <joint name="left" type="continuous">
          <parent link="base_link"/><child link="left_wheel"/><origin xyz="0 0.2 0"/><axis xyz="0 1 0"/>
        </joint>
        <joint name="right" type="continuous">
          <parent link="base_link"/><child link="right_wheel"/><origin xyz="0 -0.2 0"/><axis xyz="0 1 0"/>
        </joint>
        <ros2_control name="motors" type="system">
          <hardware>
            <plugin>mock_components/GenericSystem</plugin>
            <param name="calculate_dynamics">true</param>
          </hardware>
          <joint name="left">
            <command_interface name="velocity"/>
            <state_interface name="position"><param name="initial_value">0</param></state_interface>
            <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
          </joint>
          <joint name="right">
            <command_interface name="velocity"/>
            <state_interface name="position"><param name="initial_value">0</param></state_interface>
            <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
          </joint>
        </ros2_control>
      </robot>

controller_manager:
  ros__parameters:
    update_rate: 25
    base: {type: diff_drive_controller/DiffDriveController}
    wheels: {type: joint_state_broadcaster/JointStateBroadcaster}

wheels:
  ros__parameters:
    use_local_topics: true

base:
  ros__parameters:
    left_wheel_names: [left]
    right_wheel_names: [right]
    wheel_separation: 0.4
    wheel_radius: 0.1
    cmd_vel_timeout: 0.25
    velocity_rolling_window_size: 5
    publish_limited_velocity: true
    linear.x:
      max_velocity: 0.5
      min_velocity: -0.3
      max_acceleration: 2.5
      max_deceleration: -4.0
      max_acceleration_reverse: -2.0
      max_deceleration_reverse: 3.0
    angular.z:
      max_velocity: 1.5
      min_velocity: -1.2
      max_acceleration: 8.0
