# What the robot offers. /robofuzz/interfaces, from inspector; again each time that the robot grows.
string campaign
uint32 start            # Target.start of the copy that was inspected
bool complete           # false while the robot is not ready; only the bridge acts on such a message
string[] escaped        # names outside Target.prefix
Interface[] interfaces
Node[] nodes
Parameter[] parameters
string urdf
Channel[] samples       # a few messages from each topic that had traffic
Channel[] twin_channels # each that a twin can have, under /twins/NAME, without messages
