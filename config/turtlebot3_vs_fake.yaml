# The built-in Burger, made to meet its datasheet, beside ROBOTIS's fake node. See docs/twins.md.
include: [turtlebot3.yaml]

arguments: {corrected: true}

twins:
  fake: {profile: turtlebot3_fake.yaml}

# The built-in motors take 200 ms to follow, in the firmware's steps of 0.01.
compare:
  speed: {within: 0.02, delay: 250ms}
  turn: {within: 0.05, delay: 250ms}
