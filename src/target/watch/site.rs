//! Where a process failed, read from its last lines, in words that are equal for repeats.

use cpp_demangle::{DemangleOptions, Symbol};

use super::frame::is_own;
use crate::target::program::file_name;
use crate::trace::STACK_SITE;

/// A traceback with more lines after it was caught, and the process went on.
const LINES_AFTER_TRACEBACK: usize = 12;
const MASKED_CHARS: usize = 100;

pub struct Site {
    /// Free of all that changes from one time to the next.
    pub key: String,
    /// As the process put it.
    pub text: String,
}

/// Only what fits the way that it ended counts: a segfault is not an earlier traceback's doing.
pub fn find(lines: &[&str], code: i32) -> Option<Site> {
    match code {
        1 => traceback(lines),
        101 => panic(lines),
        _ if code == -libc::SIGABRT => exception(lines)
            .or_else(|| assertion(lines))
            .or_else(|| panic(lines))
            .or_else(|| corruption(lines)),
        _ if code < 0 => stack(lines),
        _ => None,
    }
}

/// The robot's own innermost function on the stack that `preload/stack.c` prints. One that its file
/// does not export is known by its offset.
fn stack(lines: &[&str]) -> Option<Site> {
    let start = lines.iter().rposition(|line| *line == "robofuzz: the stack at the crash")?;
    let frame = pattern!(r"^(.+)\(([^()+]*)(\+0x[0-9a-f]+)\) ?\[0x[0-9a-f]+\]$");
    let mut frames = lines[start..].iter().filter_map(|line| frame.captures(line));
    let found = frames.find(|found| is_own(&found[1]))?;
    let options = DemangleOptions::new().no_params().no_return_type();
    let place = match Symbol::new(&found[2]).ok().and_then(|name| name.demangle(&options).ok()) {
        Some(function) => function,
        None if found[2].is_empty() => format!("{}{}", file_name(&found[1]), &found[3]),
        None => found[2].to_owned(),
    };
    let key = format!("{STACK_SITE}{}", String::from_iter(place.chars().take(2 * MASKED_CHARS)));
    Some(Site { text: key.clone(), key })
}

/// Python can take long to end after an exception. One that reached the top is the cause, however old.
pub fn uncaught(lines: &[&str], code: i32) -> Option<Site> {
    let outermost = lines.get(traceback_start(lines)? + 1)?;
    let is_top =
        [", in <module>", ", in _run_module_as_main"].iter().any(|end| outermost.ends_with(end));
    traceback(lines).filter(|_| code == 1 && is_top)
}

fn traceback_start(lines: &[&str]) -> Option<usize> {
    lines.iter().rposition(|line| line.ends_with("Traceback (most recent call last):"))
}

fn traceback(lines: &[&str]) -> Option<Site> {
    let start = traceback_start(lines)?;
    let frame = pattern!(r#"^  File "(.+)", line (\d+)(?:, in (.+))?$"#);
    let library = pattern!(
        r"^<frozen|^/usr/lib/python3/|/lib/python3\.\d+/(\w+\.py|(asyncio|collections|concurrent|importlib|json|logging|re|xml)/)|/(rclpy|rosidl_\w+|tf2_\w+|message_filters|numpy|scipy|yaml)/|/(msg|srv|action)/_\w+\.py$"
    );
    let (mut own, mut last) = (None, None);
    for (index, line) in lines.iter().enumerate().skip(start + 1) {
        if let Some(found) = frame.captures(line) {
            last = Some(format!("{}:{}", file_name(&found[1]), &found[2]));
            if !library.is_match(&found[1]) {
                own.clone_from(&last);
            }
        } else if let Some(found) = pattern!(r"^([A-Za-z_][\w.<>]*)(:.*)?$").captures(line)
            && let Some(place) = own.as_ref().or(last.as_ref())
        {
            return (lines.len() - index <= LINES_AFTER_TRACEBACK).then(|| Site {
                key: format!("{} at {place}", &found[1]),
                text: format!("{line} (at {place})"),
            });
        }
    }
    None
}

fn exception(lines: &[&str]) -> Option<Site> {
    let thrown = pattern!(r"terminate called (?:after throwing an instance of '(.+?)'|(.+))");
    let (index, found) = (lines.iter().enumerate().rev())
        .filter(|(_, line)| !line.ends_with("terminate called recursively"))
        .find_map(|(index, line)| Some((index, thrown.captures(line)?)))?;
    let name = found.get(1).map_or(&found[0], |name| name.as_str());
    let what = lines[index..].iter().find_map(|line| line.strip_prefix("  what():"));
    Some(match what.map(str::trim) {
        Some(what) => {
            // What follows a colon mostly tells of the input, and not of the place.
            let place = mask(what.split(": ").next().unwrap_or(what));
            Site { key: format!("{name}: {place}"), text: format!("{name}: {what}") }
        }
        None => Site { key: name.to_owned(), text: name.to_owned() },
    })
}

fn assertion(lines: &[&str]) -> Option<Site> {
    let failed = pattern!(r"([^\s:]+:\d+): .*Assertion [`'](.*)' failed");
    let found = lines.iter().rev().find_map(|line| failed.captures(line))?;
    let place = file_name(&found[1]);
    Some(Site {
        key: format!("assertion at {place}"),
        text: format!("the assertion `{}` failed (at {place})", &found[2]),
    })
}

fn panic(lines: &[&str]) -> Option<Site> {
    let panicked = pattern!(r"^thread .* panicked at (\S+:\d+):\d+:$");
    let (index, found) = (lines.iter().enumerate().rev())
        .find_map(|(index, line)| Some((index, panicked.captures(line)?)))?;
    let (place, message) = (file_name(&found[1]), lines.get(index + 1).unwrap_or(&""));
    Some(Site { key: format!("panic at {place}"), text: format!("{message} (at {place})") })
}

/// The C library's own reasons to abort.
fn corruption(lines: &[&str]) -> Option<Site> {
    let reason = pattern!(
        r"^(\*\*\* .+ \*\*\*|(free|malloc|realloc|munmap_chunk)\(\): |double free|corrupted )"
    );
    let line = lines.iter().rev().find(|line| reason.is_match(line))?;
    Some(Site { key: mask(line), text: (*line).to_owned() })
}

/// Takes out of a message what may have come from a case.
pub fn mask(message: &str) -> String {
    // From the first quote to the last, because the text between may hold quotes of its own.
    let quoted = pattern!(r#"(^|\W)(?:['"`].*['"`]|\[.*\]|['"`].*)"#);
    let number =
        pattern!(r"(?i)[-+]?\b(0x[0-9a-f]+|\d+(\.\d*)?(e[-+]?\d+)?|nan\b|inf(inity)?\b|[w-z]\b)");
    // As in "unknown joint: elbow".
    let appended = pattern!(r":( \S*)?$");
    let message = quoted.replace_all(message, "${1}_");
    let message = number.replace_all(&message, "_");
    appended.replace(&message, ": _").chars().take(MASKED_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACEBACK: &str = include_str!("samples/traceback.txt");

    fn key(text: &str, code: i32) -> Option<String> {
        find(&Vec::from_iter(text.lines()), code).map(|site| site.key)
    }

    #[test]
    fn a_traceback_is_known_by_its_type_and_the_robots_own_last_frame() {
        assert_eq!(key(TRACEBACK, 1).unwrap(), "AssertionError at arm.py:7");
    }

    #[test]
    fn a_traceback_that_was_survived_does_not_explain_a_later_death() {
        assert_eq!(key(TRACEBACK, -libc::SIGSEGV), None);
        assert_eq!(key(&(TRACEBACK.to_owned() + &"[INFO] fine\n".repeat(20)), 1), None);
    }

    #[test]
    fn an_abort_is_known_by_its_exception_or_assertion() {
        for (text, expected) in [
            (
                "terminate called after throwing an instance of 'std::out_of_range'\n[INFO] other\n  what():  index 7 >= 3",
                "std::out_of_range: index _ >= _",
            ),
            ("terminate called after throwing an instance of 'int'", "int"),
            (
                "base: /ws/base.cpp:31: void f(int): Assertion `n > 0' failed.",
                "assertion at base.cpp:31",
            ),
            ("thread 'main' panicked at src/base.rs:2:5:\nno 7", "panic at base.rs:2"),
            ("free(): invalid pointer", "free(): invalid pointer"),
        ] {
            assert_eq!(key(text, -libc::SIGABRT).unwrap(), expected);
        }
    }

    #[test]
    fn a_segfault_is_known_by_the_robots_own_innermost_function() {
        let stack = |frame: &str| {
            let text = format!(
                "robofuzz: the stack at the crash\n/lib/libc.so.6(+0x15)[0x7f]\n{frame}[0x55]\n/ws/main(+0x1)[0x56]"
            );
            key(&text, -libc::SIGSEGV).unwrap()
        };
        assert_eq!(stack("/ws/libarm.so(_ZN3arm4moveEi+0x2a)"), "in arm::move");
        assert_eq!(stack("/ws/arm(+0x12f0)"), "in arm+0x12f0");
    }

    #[test]
    fn values_are_masked_and_words_are_kept() {
        for (one, other) in [
            ("speed -1.5e+30 is bad", "speed nan is bad"),
            ("can't find 'a' here", "can't find 'it's \"' here"),
            ("unknown joint: elbow", "unknown joint:"),
            ("Field x does not exist", "Field z does not exist"),
        ] {
            assert_eq!(mask(one), mask(other));
        }
        assert_ne!(mask("can't open int32"), mask("can't open int64"));
    }
}
