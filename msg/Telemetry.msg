# One MAVLink message's numbers, in MAVLink's own units. /mavlink/<message>, from mavlink_node.
builtin_interfaces/Time stamp   # its time_usec or time_boot_ms; zero if it has neither
string[] names                  # an array's elements are name_0, name_1 and so on
float64[] values
