# Where a twin runs. /robofuzz/twin_targets, from executor_bridge.
string campaign
string twin
Target target
