# A planner and a joystick, under an emergency stop that locks when it is pressed or falls silent.
twist_mux:
  ros__parameters:
    topics:
      planner: {topic: planned, timeout: 0.5, priority: 10}
      joystick: {topic: joystick, timeout: 0.5, priority: 100}
    locks:
      stop: {topic: stop, timeout: 0.2, priority: 255}
      pause: {topic: pause, timeout: 0.0, priority: 50}
