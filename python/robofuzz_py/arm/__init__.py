"""An oracle for any serial arm under MoveIt 2, with kinematics of its own (docs/robots/panda.md)."""
