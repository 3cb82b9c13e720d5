//! Files of installed packages, found through the ament index.

use std::path::{Path, PathBuf};

use super::TargetError;
use crate::message::Registry;

const OWN_PACKAGE: &str = "robofuzz";

fn prefix(package: &str) -> Option<PathBuf> {
    Registry::from_env().prefix_of(package).map(PathBuf::from)
}

/// One of the files in this package's `config/`.
pub fn config(name: &str) -> Option<PathBuf> {
    let path = prefix(OWN_PACKAGE)?.join("share/robofuzz/config").join(name);
    path.exists().then_some(path)
}

/// The shipped profile of that name.
pub fn profile(name: &Path) -> Option<PathBuf> {
    config(&format!("{}.yaml", name.display()))
}

/// One of this package's libraries, if the loader can take its path: it splits at spaces and colons.
pub fn preloadable(name: &str) -> Option<String> {
    let library = own_executable(name).ok()?.into_os_string().into_string().ok()?;
    (!library.contains([' ', ':'])).then_some(library)
}

/// What `ros2 run` would start.
pub fn executable(package: &str, name: &str) -> Result<PathBuf, TargetError> {
    let prefix = prefix(package).ok_or_else(|| TargetError::NoPackage(package.to_owned()))?;
    let path = prefix.join("lib").join(package).join(name);
    if !path.is_file() {
        let (package, executable) = (package.to_owned(), name.to_owned());
        return Err(TargetError::NoExecutable { package, executable });
    }
    Ok(path)
}

pub fn own_executable(name: &str) -> Result<PathBuf, TargetError> {
    executable(OWN_PACKAGE, name)
}
