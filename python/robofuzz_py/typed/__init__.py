"""A campaign on ROS's type system: a subject node and an oracle. See docs/types.md."""
