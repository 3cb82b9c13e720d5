# Something that happened to the robot's processes during a case.
uint8 CRASH=0
uint8 UNDELIVERED=1     # a step that the robot was not there to take
uint8 HANG=2
uint8 MEMORY=3
uint8 SANITIZER=4
uint8 VETOED=5          # the case was not played, because of what it did to a twin

uint8 kind
int64 time_ns       # since the start of the case
string subject      # what it happened to; equal for repeats of one fault
string detail
