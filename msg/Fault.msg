# What a step of kind FAULT does to a topic's messages, or one of kind OUTAGE to a node. docs/faults.md lists the effects.
string effect
string field        # the numbers that it changes; empty for all that are measurements
float64 amount
