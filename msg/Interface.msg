# One way into or out of the robot, under the robot's own name for it.
uint8 SUBSCRIPTION=0
uint8 PUBLICATION=1
uint8 SERVICE=2
uint8 ACTION=3
uint8 PARAMETER=4       # named /node:parameter; one that can be set
uint8 LIFECYCLE=5       # named after its node
uint8 CLIENT=6          # one of its nodes calls this service
uint8 RELAY=7           # a topic that its nodes get through the bridge, which can disturb it
uint8 PROCESS=8         # a node that the bridge may pause or kill

uint8 kind
string node
string name
string type_name        # such as geometry_msgs/msg/Twist

# Topics only: the quality of service.
bool reliable
bool transient_local
int64 deadline_ns       # 0 is none
int64 lease_ns          # 0 is none
bool manual_liveliness
