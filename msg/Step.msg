# One timed input.
uint8 PUBLISH=0     # data is the message
uint8 CALL=1        # data is the request
uint8 GOAL=2        # data is the goal
uint8 SET=3         # name is /node:parameter, and data an rcl_interfaces/msg/ParameterValue
uint8 TRANSITION=4  # name is a lifecycle node, and data the lifecycle_msgs/msg/State to take it to
uint8 FAULT=5       # name is a topic, and data a robofuzz/msg/Fault. With no length it lasts to the end of the case
uint8 OUTAGE=6      # the same, and name is a node

uint8 kind
string name         # the robot's own name
string type_name    # the type of `data`
int64 at_ns         # since the start of the case
int64 length_ns     # how long a message is held, or a goal runs until it is cancelled; 0 for neither
int64 period_ns     # between repeats of a held message
uint8[] data        # CDR. Its stamps count from the moment of sending
string ill_typed    # a field that is sent with a value outside its type, or empty
