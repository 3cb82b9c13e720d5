# Mock hardware reports whatever it is commanded, so this is how it comes to report velocities.
panda_arm_controller:
  ros__parameters:
    command_interfaces: [position, velocity]
