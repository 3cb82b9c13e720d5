//! The files that a profile is made of: itself, and those that it includes.

use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::error::{Fault, ProfileError};
use super::twin::TwinSpec;
use crate::target::installed;

const LARGEST_BYTES: u64 = 4 << 20;
const MOST_FILES: usize = 100;
const MOST_TWINS: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    /// As errors show it.
    pub name: String,
    pub text: String,
    /// The index of the file that includes it.
    #[serde(default)]
    pub parent: usize,
    /// The twin whose profile it is part of, or empty. `parent` counts among that twin's files.
    #[serde(default)]
    pub twin: String,
}

/// Only the keys that say what else to read.
#[derive(Default, Deserialize)]
struct Includes {
    #[serde(default, deserialize_with = "super::or_empty")]
    include: Vec<PathBuf>,
    twins: Option<IndexMap<String, TwinSpec>>,
}

impl Source {
    pub fn new(name: impl ToString, text: impl ToString) -> Self {
        Self { name: name.to_string(), text: text.to_string(), parent: 0, twin: String::new() }
    }

    fn read(path: &Path) -> std::io::Result<Self> {
        let text = std::io::read_to_string(std::fs::File::open(path)?.take(LARGEST_BYTES + 1))?;
        if text.len() as u64 > LARGEST_BYTES {
            return Err(std::io::Error::other("it is larger than 4 MB"));
        }
        Ok(Self::new(path.display(), text))
    }

    /// A file beside this one, or else a shipped profile.
    fn locate(&self, relative: &Path) -> PathBuf {
        let beside = Path::new(&self.name).with_file_name("").join(relative);
        installed::profile(relative).filter(|_| !beside.is_file()).unwrap_or(beside)
    }

    /// The profile's files, and then those of its twins. A twin's own twins are not read.
    pub fn load(profile: &Path) -> Result<Vec<Self>, ProfileError> {
        let mut files = Self::with_includes(profile)?;
        let naming = |file: &Self| Some((file.clone(), file.parse::<Includes>().ok()?.twins?));
        let Some((file, twins)) = files.iter().find_map(naming) else { return Ok(files) };
        if twins.len() > MOST_TWINS {
            return Err(
                file.place(Fault::at("twins", format!("there may be at most {MOST_TWINS}")))
            );
        }
        for (twin, spec) in twins {
            // Its `folder` counts from here, wherever the campaign or a replay runs.
            let path = file.locate(&spec.profile).canonicalize().map_err(|error| {
                let problem = format!("cannot read {}: {error}", spec.profile.display());
                file.place(Fault::at(format!("twins.{twin}.profile"), problem))
            })?;
            files.extend(
                Self::with_includes(&path)?
                    .into_iter()
                    .map(|file| Self { twin: twin.clone(), ..file }),
            );
        }
        Ok(files)
    }

    /// The profile first. A file that is included twice, or in a circle, is read once.
    fn with_includes(profile: &Path) -> Result<Vec<Self>, ProfileError> {
        let unreadable =
            |error| ProfileError::unplaced(profile.display(), format!("cannot be read: {error}"));
        let mut files = vec![(profile.to_owned(), Self::read(profile).map_err(unreadable)?)];
        let mut next = 0;
        while let Some((_, source)) = files.get(next).cloned() {
            for (index, relative) in source.parse::<Includes>()?.include.iter().enumerate() {
                let blame = |problem| source.place(Fault::at(format!("include.{index}"), problem));
                let included = source.locate(relative);
                let file = Self::read(&included).map_err(|error| {
                    blame(format!("cannot read {}: {error}", included.display()))
                })?;
                if files
                    .iter()
                    .any(|(known, _)| known.canonicalize().ok() == included.canonicalize().ok())
                {
                    continue;
                } else if files.len() == MOST_FILES {
                    return Err(blame(format!(
                        "a profile may be made of at most {MOST_FILES} files"
                    )));
                }
                files.push((included, Self { parent: next, ..file }));
            }
            next += 1;
        }
        Ok(files.into_iter().map(|(_, source)| source).collect())
    }
}
