# The built-in Burger, made to meet its datasheet, beside ROBOTIS's model in Gazebo. See docs/twins.md.
include: [turtlebot3_vs_fake.yaml]

twins:
  gazebo: {profile: turtlebot3_gazebo.yaml}

# A trial that needs a fresh Gazebo is slow.
timing: {shrink: 1min}
