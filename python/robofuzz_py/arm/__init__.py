"""An oracle for any serial arm, with kinematics of its own (docs/robots/panda.md)."""
