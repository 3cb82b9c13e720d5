//! Our end of `preload/remap.c`: which topics a robot gets through the bridge, and where its nodes run.

use std::ffi::OsString;

use tempfile::NamedTempFile;

use super::{TargetError, installed};

pub struct Remap {
    pub(super) library: String,
    topics: Vec<String>,
    nodes: NamedTempFile,
}

impl Remap {
    pub fn new(topics: Vec<String>) -> Result<Self, TargetError> {
        let failed =
            |cause: String| TargetError::Start { program: "a robot with faults".to_owned(), cause };
        let library = installed::preloadable("librobofuzz_remap.so");
        Ok(Self {
            library: library
                .ok_or_else(|| failed("RoboFuzz's path has a space or a colon".to_owned()))?,
            nodes: NamedTempFile::with_prefix("robofuzz-nodes-")
                .map_err(|error| failed(error.to_string()))?,
            topics,
        })
    }

    pub(super) fn environment(&self) -> [(&'static str, OsString); 2] {
        [
            ("ROBOFUZZ_FAULTY", format!(" {} ", self.topics.join(" ")).into()),
            ("ROBOFUZZ_NODES", self.nodes.path().into()),
        ]
    }

    /// The process that last made that node.
    pub fn process_of(&self, node: &str) -> Option<i32> {
        let text = std::fs::read_to_string(self.nodes.path()).ok()?;
        let mut lines = text.lines().filter_map(|line| line.split_once(' '));
        lines.rfind(|(_, name)| *name == node)?.0.parse().ok()
    }
}
