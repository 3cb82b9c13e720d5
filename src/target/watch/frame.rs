//! One line of a sanitizer's stack trace, and whether it lies in the robot's own code.

use crate::target::program::file_name;

pub struct Frame<'a> {
    pub depth: usize,
    function: &'a str,
    /// A path and a line, if the program has debug information.
    source: Option<&'a str>,
    /// A path and an offset.
    module: Option<&'a str>,
}

/// Neither the system's, nor a sanitizer's or Python's, nor part of ROS's client library or middleware.
pub fn is_own(path: &str) -> bool {
    let system = pattern!(
        r"^/usr/(include|lib)|^/lib|/include/c\+\+/|libsanitizer/|compiler-rt/|sysdeps/|^(\.\.?/)?(csu|nptl|stdlib|string|malloc)/"
    );
    let ros = pattern!(
        r"/(rcl|rclcpp(_action|_lifecycle)?|rcutils|rmw|rosidl_runtime_c(pp)?|eigen3)/|/(msg|srv|action)/detail/"
    );
    let library = pattern!(
        r"^lib((a|t|ub)san|c|m|stdc\+\+|gcc_s|clang_rt|rcl|rclcpp\w*|rcutils|rmw\w*|fast(rtps|dds|cdr))[.-]|^(lib)?python3"
    );
    !(system.is_match(path) || ros.is_match(path) || library.is_match(file_name(path)))
}

/// Without its folders, which differ from one machine to the next.
pub fn short(place: &str) -> String {
    file_name(place).to_owned()
}

impl<'a> Frame<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (depth, rest) = line.trim_start().strip_prefix('#')?.split_once(' ')?;
        let mut rest = rest.split(" (BuildId: ").next()?;
        // Takes what `pattern` matches off the end, and returns its first group.
        let mut strip = |pattern: &regex_lite::Regex| {
            let found = pattern.captures(rest)?;
            rest = &rest[..found.get(0)?.start()];
            Some(found.get(1)?.as_str())
        };
        let module = strip(pattern!(r" \(([^()]+\+0x[0-9a-f]+)\)$"));
        let source = strip(pattern!(r" (/[^:]+:\d+|[^\s:]+:\d+)(:\d+)?$"));
        let function = match rest.strip_prefix("0x") {
            Some(rest) => rest.split_once(" in ").map_or("", |(_, function)| function),
            None => rest,
        };
        Some(Self {
            depth: depth.parse().ok()?,
            function: function.trim_end_matches("<null>").trim_end().trim_end_matches("<null>"),
            source,
            module,
        })
    }

    pub fn is_own(&self) -> bool {
        // Templates and a static runtime are linked into the robot's own program.
        let foreign =
            pattern!(r"^(\S+ )?(std::|__gnu_cxx::|rclcpp::)|^(__|_start$|operator (new|delete))");
        match (self.source, self.module) {
            (Some(source), module) => is_own(source) && module.is_none_or(is_own),
            (None, module) => module.is_some_and(is_own) && !foreign.is_match(self.function),
        }
    }

    pub fn place(&self) -> String {
        self.source.map_or_else(|| self.function(), short)
    }

    /// In a stripped program, the offset in its file, which is the same in every run.
    pub fn function(&self) -> String {
        match self.function.split('(').next() {
            Some(name) if !name.is_empty() => name.to_owned(),
            _ => short(self.source.or(self.module).unwrap_or(self.function)),
        }
    }
}
