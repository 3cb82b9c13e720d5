# What ROBOTIS's Burgers share: the built-in one's rules, without its lockstep and its reset.
include: [../turtlebot3.yaml]

target:
  share_graph: false
  clock: null
  reset: {topic: /cmd_vel}

# Without `twist.`, a path serves both Twist and TwistStamped.
inputs:
  - topic: /cmd_vel
    fields:
      linear.x: {limits: [0.22, -0.22]}
      angular.z: {limits: [2.84, -2.84]}

signals:
  v: /cmd_vel.linear.x
  w: /cmd_vel.angular.z
  position: /odom.pose.pose.position

define:
  at_rest: abs(speed) < 0.005 and abs(turn) < 0.05

rules:
  # Their odometry is a quotient of differences, so at the limit it rounds to either side.
  top_speed: always abs(speed) <= 0.22 * 1.01 and abs(turn) <= 2.84 * 1.01
