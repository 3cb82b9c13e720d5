# What one target did during one case.
string target
string twin         # its name in the profile; empty for the target itself, which comes first
uint32 worker
uint64 played       # how many cases that copy of the robot had had since it started
bool lockstep       # times are on the robot's stepped clock, not the wall clock
float64 rate        # otherwise, how many times faster than real time the robot's clocks ran
int64 start_ns      # that clock's reading at the start of the case
int64 length_ns
Channel[] channels
Event[] events
string output       # the end of what its processes printed
Coverage coverage
