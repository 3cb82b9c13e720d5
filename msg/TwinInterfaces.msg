# What a twin offers, under its own names. /robofuzz/twin_interfaces, from inspector.
string campaign
string twin
Interfaces interfaces
