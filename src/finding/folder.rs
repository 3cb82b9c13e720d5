//! The run folder. Every file appears whole or not at all, and no run overwrites another.

mod bag;
mod corpus;

use std::error::Error;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::reproducer::{Scene, reproducer};
use super::sketch::sketch;
use super::{Entry, FORMAT, Finding, State, Summary};
use crate::campaign::{Campaign, Settings};
use crate::case::{CaseFile, to_yaml};
use crate::interface::Description;
use crate::message::{Registry, read_yaml};
use crate::report::{self, Exhibit};
use crate::rule::Noises;

const SETTINGS: &str = "campaign.json";
const SUMMARY: &str = "summary.json";
const REPORT: &str = "report.html";
const JUNIT: &str = "junit.xml";
const FINDINGS: &str = "findings";
const FINDING: &str = "finding.json";
const CASE: &str = "case.yaml";
const FIGURE: &str = "figure.json";
const NOISE: &str = "noise.json";
const UNCONFIRMED: &str = "unconfirmed";
const CORPUS: &str = "corpus";

type Cause = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{} is already there, and a run never overwrites; choose another --out", .0.display())]
    Taken(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: Cause },
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: Cause },
}

#[derive(Debug, Clone)]
pub struct RunFolder(PathBuf);

/// `finding.json`.
#[derive(Serialize)]
struct FindingFile<'a> {
    format: u32,
    #[serde(flatten)]
    finding: &'a Finding,
}

/// All that it takes to replay a finding, from its folder alone.
pub struct Saved {
    pub finding: Finding,
    pub case: CaseFile,
    /// Of the campaign that found it.
    pub settings: Settings,
}

fn json(value: &impl Serialize) -> Result<String, Cause> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

impl RunFolder {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn create(path: &Path, settings: &Settings) -> Result<Self, FolderError> {
        let failed =
            |cause: std::io::Error| FolderError::Write { path: path.into(), cause: cause.into() };
        let folder = Self(std::path::absolute(path).map_err(failed)?);
        let ours = [SETTINGS, SUMMARY, REPORT, JUNIT, FINDINGS, UNCONFIRMED, CORPUS]
            .map(|name| path.join(name));
        if let Some(taken) = ours.into_iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(FolderError::Taken(taken));
        }
        fs::create_dir_all(path).map_err(failed)?;
        // Of two runs that race for one folder, only one makes this.
        fs::create_dir(path.join(FINDINGS)).map_err(failed)?;
        fs::create_dir(path.join(CORPUS)).map_err(failed)?;
        folder.write(SETTINGS, json(settings))?;
        Ok(folder)
    }

    /// `make` builds a file or folder under a hidden name, which then takes the place of `name`.
    fn place(
        &self,
        name: &str,
        make: impl FnOnce(&Path) -> Result<(), Cause>,
    ) -> Result<(), FolderError> {
        let (path, draft) =
            (self.0.join(name), self.0.join(format!(".{}", name.replace('/', "-"))));
        let placed = make(&draft).and_then(|()| {
            path.parent().map(fs::create_dir_all).transpose()?;
            Ok(fs::rename(&draft, &path)?)
        });
        placed.map_err(|cause| FolderError::Write { path, cause })
    }

    fn write(&self, name: &str, text: Result<String, Cause>) -> Result<(), FolderError> {
        self.place(name, |draft| Ok(fs::write(draft, text?)?))
    }

    fn read_at<T>(
        path: PathBuf,
        parse: impl FnOnce(String) -> Result<T, Cause>,
    ) -> Result<T, FolderError> {
        let parsed = fs::read_to_string(&path).map_err(Cause::from).and_then(parse);
        parsed.map_err(|cause| FolderError::Read { path, cause })
    }

    fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<T, FolderError> {
        Self::read_at(self.0.join(name), |text| {
            let value: serde_json::Value = serde_json::from_str(&text)?;
            match value["format"].as_u64().filter(|&format| format > FORMAT.into()) {
                Some(format) => {
                    Err(format!("it has format {format}, which needs a newer RoboFuzz").into())
                }
                None => Ok(serde_json::from_value(value)?),
            }
        })
    }

    pub fn settings(&self) -> Result<Settings, FolderError> {
        self.read_json(SETTINGS)
    }

    pub fn summary(&self) -> Result<Summary, FolderError> {
        self.read_json(SUMMARY)
    }

    /// What was learnt of the twins in a run, or before a finding. Nothing, if there is no file.
    pub fn noises(&self) -> Result<Noises, FolderError> {
        if self.0.join(NOISE).exists() { self.read_json(NOISE) } else { Ok(Noises::new()) }
    }

    pub fn save_noises(&self, noises: &Noises) -> Result<(), FolderError> {
        self.write(NOISE, json(noises))
    }

    /// Reads this as a finding's own folder.
    pub fn saved(&self) -> Result<Saved, FolderError> {
        let case = Self::read_at(self.0.join(CASE), |text| Ok(read_yaml(&text)?))?;
        Ok(Saved { finding: self.read_json(FINDING)?, case, settings: self.settings()? })
    }

    /// This folder if it is a finding's, or else those of all the findings below it. A run's
    /// unconfirmed failures are not among them.
    pub fn findings(&self) -> Result<Vec<Self>, FolderError> {
        if self.0.join(FINDING).exists() || self.0.join(CASE).exists() {
            return Ok(vec![self.clone()]);
        }
        let unreadable =
            |cause: std::io::Error| FolderError::Read { path: self.0.clone(), cause: cause.into() };
        let mut entries = fs::read_dir(&self.0)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(unreadable)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut all = Vec::new();
        for entry in entries {
            let name = entry.file_name();
            let is_skipped = name == UNCONFIRMED || name.as_encoded_bytes().starts_with(b".");
            // A link is followed only to a finding, so that a circle of them ends.
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir())
                || entry.path().join(FINDING).exists();
            if is_folder && !is_skipped {
                all.extend(Self(entry.path()).findings()?);
            }
        }
        Ok(all)
    }

    /// Writes the summary and the two reports made from it.
    pub fn save_summary(&self, summary: &Summary) -> Result<(), FolderError> {
        self.write(SUMMARY, json(summary))?;
        // Their counts are final now.
        let all = summary.findings.iter().chain(&summary.unconfirmed);
        for finding in all.filter(|finding| summary.state != State::Running && self.holds(finding))
        {
            let file = FindingFile { format: FORMAT, finding };
            self.write(&format!("{}/{FINDING}", finding.path), json(&file))?;
        }
        let exhibit = |finding: &Finding| {
            let own = Self(self.0.join(&finding.path));
            let whole = || {
                Some(Exhibit {
                    case: Self::read_at(own.0.join(CASE), Ok).ok()?,
                    figure: own.read_json(FIGURE).ok()?,
                })
            };
            self.holds(finding).then(whole).flatten().unwrap_or_default()
        };
        self.write(REPORT, report::html(summary, exhibit).map_err(Cause::from))?;
        self.write(JUNIT, report::junit(summary).map_err(Cause::from))
    }

    /// Its folder may have been moved away, and a summary from elsewhere may name any path.
    fn holds(&self, finding: &Finding) -> bool {
        let is_plain =
            Path::new(&finding.path).components().all(|part| matches!(part, Component::Normal(_)));
        is_plain && self.0.join(&finding.path).is_dir()
    }

    pub fn save_finding(
        &self,
        finding: &Finding,
        entry: &Entry,
        campaign: &Campaign,
        robot: &Description,
        registry: &Registry,
    ) -> Result<(), FolderError> {
        let chain = &entry.suspect.chain;
        let nothing = Default::default();
        let recording = entry.evidence.as_ref().map_or(&nothing, |evidence| &evidence.recording);
        let signals = entry.ruling().map_or(&[][..], |ruling| &ruling.detail.signals);
        let figure = entry.ruling().map(|ruling| sketch(&chain.case, recording, ruling, registry));
        let scene = Scene { profile: &campaign.profile, robot, registry };
        self.place(&finding.path, |draft| {
            fs::create_dir(draft)?;
            fs::write(draft.join(FINDING), json(&FindingFile { format: FORMAT, finding })?)?;
            fs::write(draft.join(CASE), to_yaml(chain)?)?;
            fs::write(draft.join(SETTINGS), json(&campaign.settings)?)?;
            fs::write(draft.join(FIGURE), serde_json::to_string(&figure.unwrap_or_default())?)?;
            // Only the bridge can stand between the robot's nodes.
            if !chain.has_faults() {
                fs::write(
                    draft.join("reproduce.py"),
                    reproducer(finding, chain, signals, recording, &scene)?,
                )?;
            }
            if self.0.join(NOISE).exists() {
                fs::copy(self.0.join(NOISE), draft.join(NOISE))?;
            }
            fs::write(draft.join("output.txt"), &recording.output)?;
            bag::write(&draft.join("bag"), recording, &scene)
        })
    }

    /// Brings a saved finding's counts and lists up to date.
    pub fn update_finding(&self, finding: &Finding) -> Result<(), FolderError> {
        let file = FindingFile { format: FORMAT, finding };
        self.write(&format!("{}/{FINDING}", finding.path), json(&file))
    }

    pub fn remove_finding(&self, finding: &Finding) -> Result<(), FolderError> {
        let path = self.0.join(&finding.path);
        let removed = if self.holds(finding) { fs::remove_dir_all(&path) } else { Ok(()) };
        removed.map_err(|cause| FolderError::Write { path, cause: cause.into() })
    }

    /// Copies a finding's folder from another run.
    pub fn adopt_finding(&self, run: &Self, finding: &Finding) -> Result<(), FolderError> {
        let source = run.0.join(&finding.path);
        if !run.holds(finding) {
            return Err(FolderError::Read {
                path: source,
                cause: "it is not a folder of that run".into(),
            });
        }
        self.place(&finding.path, |draft| Ok(copy_folder(&source, draft)?))
    }
}

/// Links are left out.
fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()? {
            kind if kind.is_dir() => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), to.join(entry.file_name()))?),
            _ => {}
        }
    }
    Ok(())
}
