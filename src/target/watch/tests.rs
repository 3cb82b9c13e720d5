//! From what the keeper reports and the robot prints, to incidents.

use std::sync::mpsc::{Sender, channel};

use super::*;
use crate::target::program::Program;

const ADDRESS: &str = include_str!("samples/address.txt");
const THREAD: &str = include_str!("samples/thread.txt");
const TRACEBACK: &str = include_str!("samples/traceback.txt");
const UNDEFINED: &str = include_str!("samples/undefined.txt");
const LAUNCHED: &str = "[INFO] [base-2]: process started with pid [12]\n[INFO] [lidar-1]: process started with pid [11]\n";
/// The keeper's child, and so the only essential process here. Each other's parent is its id less 1.
const ROOT: i32 = 1;

struct Robot {
    keeper: Sender<Report>,
    watch: Watch,
}

impl Robot {
    fn new() -> Self {
        let (keeper, reports) = channel();
        Self { keeper, watch: Watch::new(reports, Output::awaiting(None)) }
    }

    fn prints(self, text: &str) -> Self {
        self.watch.output.lock().push(text.as_bytes());
        self
    }

    /// As the node `base-2`, taking turns with a talkative one.
    fn prints_launched(self, text: &str) -> Self {
        let chatter = "[lidar-1] scan\n".repeat(30);
        text.lines().fold(self, |robot, line| robot.prints(&format!("[base-2] {line}\n{chatter}")))
    }

    fn launch_mourns(self, code: i32) -> Self {
        self.prints(&format!("[ERROR] [base-2]: process has died [pid 12, exit code {code}, cmd '/ws/base --ros-args'].\n"))
    }

    fn ends(self, pid: i32, command: &str, code: Option<i32>) -> Self {
        let program = Program::of(&Vec::from_iter(command.split(' ')));
        let ending = Ending { pid, parent: pid - 1, program, code, essential: pid == ROOT };
        self.keeper.send(Report::Ended(ending)).unwrap();
        self
    }

    fn incidents(mut self) -> Vec<Incident> {
        std::iter::from_fn(|| self.watch.next_incident()).collect()
    }

    #[track_caller]
    fn has_only(self, kind: EventKind, subject: &str, fatal: bool) -> String {
        let [incident] = self.incidents().try_into().unwrap();
        assert_eq!(
            (incident.kind, &*incident.subject, incident.fatal),
            (Some(kind), subject, fatal)
        );
        incident.detail
    }

    #[track_caller]
    fn has_crashed(self, subject: &str) -> String {
        self.has_only(EventKind::Crash, subject, true)
    }
}

#[test]
fn a_failing_exit_comes_with_its_last_lines_even_if_unfinished() {
    let robot = Robot::new().prints("no battery").ends(ROOT, "sh -c x", Some(3));
    assert_eq!(
        robot.has_crashed("sh exited with status 3"),
        "sh exited with status 3\n    no battery"
    );
}

#[test]
fn a_robot_that_ends_well_is_fatal_but_no_finding() {
    let Robot { mut watch, keeper } = Robot::new().ends(ROOT, "base", Some(0));
    assert_eq!(watch.next_incident(), None);
    drop(keeper);
    let incident = watch.next_incident().unwrap();
    assert_eq!((incident.kind, incident.fatal, watch.next_incident()), (None, true, None));
}

#[test]
fn a_death_that_is_passed_up_is_one_incident_whatever_the_kernel_tells() {
    for (node, runner) in [(Some(-11), Some(245)), (None, None)] {
        let robot = Robot::new().prints("[ros2run]: Segmentation fault\n");
        let robot = robot.ends(3, "/ws/base", node).ends(2, "ros2 run lab base", runner);
        robot.ends(ROOT, "bash -c x", Some(245)).has_crashed("base was killed by SIGSEGV");
    }
}

#[test]
fn ros2_run_is_believed_when_its_shell_lives_on() {
    let robot = Robot::new().prints("[ros2run]: Process exited with failure 4\n");
    robot.ends(2, "ros2 run lab base", None).has_crashed("base exited with status 4");
}

#[test]
fn a_scripts_helper_may_fail_but_not_fault() {
    assert_eq!(Robot::new().ends(2, "grep", Some(1)).ends(3, "sleep", Some(-15)).incidents(), []);
    Robot::new().ends(2, "base", Some(-11)).has_crashed("base was killed by SIGSEGV");
}

#[test]
fn a_launched_node_keeps_its_own_last_lines_though_it_respawns() {
    let robot = Robot::new().prints(LAUNCHED).prints_launched(TRACEBACK).launch_mourns(1);
    let robot = robot.prints("[INFO] [base-2]: process started with pid [13]\n[base-2] again\n");
    let detail = robot.has_crashed("base exited with status 1: AssertionError at arm.py:7");
    assert!(detail.ends_with("must be of type 'str'") && !detail.contains("scan"), "{detail}");
}

#[test]
fn echoed_text_and_a_caught_traceback_are_no_incident() {
    let robot = Robot::new().prints(TRACEBACK).launch_mourns(-11).prints("[ros2run]: Aborted\n");
    let robot = robot.prints("[INFO] [base]: got ==1==ERROR: AddressSanitizer: SEGV on x\n");
    assert_eq!(robot.prints("a.cpp:1:1: runtime error: echoed\n").incidents(), []);
}

#[test]
fn an_address_report_and_the_exit_after_it_are_one_incident() {
    let subject = "AddressSanitizer: bad access at base.cpp:16";
    let alone = Robot::new().prints(ADDRESS).prints("==7==ABORTING\n").ends(ROOT, "base", Some(1));
    let launched = Robot::new().prints(LAUNCHED).prints_launched(ADDRESS).launch_mourns(1);
    for robot in [alone, launched] {
        let detail = robot.has_only(EventKind::Sanitizer, subject, true);
        assert!(detail.contains("WRITE of size 11") && !detail.contains("scan"), "{detail}");
    }
}

#[test]
fn undefined_behaviour_is_fatal_only_if_the_process_dies_of_it() {
    let subject = "UndefinedBehaviorSanitizer: signed-integer-overflow at base.cpp:17";
    Robot::new().prints(UNDEFINED).has_only(EventKind::Sanitizer, subject, false);
    let robot = Robot::new().prints(UNDEFINED).ends(ROOT, "base", Some(1));
    robot.has_only(EventKind::Sanitizer, subject, true);
}

#[test]
fn a_race_is_the_same_whichever_access_comes_first() {
    let swapped = THREAD.replace(":18 ", ":x ").replace(":19 ", ":18 ").replace(":x ", ":19 ");
    for report in [THREAD, &swapped] {
        let subject = "ThreadSanitizer: data race at base.cpp:18 and base.cpp:19";
        let robot = Robot::new().prints(LAUNCHED).prints_launched(report);
        robot.has_only(EventKind::Sanitizer, subject, false);
    }
}

#[test]
fn a_kill_for_memory_is_not_also_a_crash() {
    let robot = Robot::new().prints(LAUNCHED);
    let overrun = Overrun { subject: "base used too much memory".into(), detail: String::new() };
    robot.keeper.send(Report::Overrun(overrun)).unwrap();
    let robot = robot.launch_mourns(-9).ends(ROOT, "ros2 launch", Some(-9));
    robot.has_only(EventKind::Memory, "base used too much memory", true);
}

#[test]
fn an_old_traceback_is_the_cause_only_if_nothing_caught_it() {
    let key = |outermost: &str, code| {
        let frame = format!("  File \"/ws/arm.py\", line 9, in {outermost}");
        let lines = ["Traceback (most recent call last):", &frame, "KeyError: 'elbow'"];
        super::site::uncaught(&lines, code).map(|site| site.key)
    };
    assert_eq!(key("<module>", 1).as_deref(), Some("KeyError at arm.py:9"));
    assert_eq!([key("on_command", 1), key("<module>", -11)], [None, None]);
}

#[test]
fn a_node_that_a_step_killed_is_no_crash_and_one_that_dies_of_its_loss_is() {
    let killed = || {
        let mut robot = Robot::new().prints(LAUNCHED);
        robot.watch.excuse(12);
        robot.ends(12, "/ws/base", None).launch_mourns(-9)
    };
    assert!(killed().incidents().is_empty());
    killed().ends(7, "/ws/planner", Some(-11)).has_only(
        EventKind::Crash,
        "planner was killed by SIGSEGV",
        true,
    );
}
