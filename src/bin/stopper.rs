//! Stands by to stop a real robot.

fn main() {
    robofuzz::nodes::stopper::main()
}
