//! `robofuzz check`: judges a recording.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::plan::find_profile;
use crate::interface::{Interface, InterfaceKind};
use crate::message::Registry;
use crate::profile::{Profile, Source};
use crate::review::{self, ReviewError};
use crate::terminal::say;

pub fn run(profile: &Path, bag: &Path, table: Option<&Path>) -> Result<u8> {
    let profile = Profile::parse_rules(&Source::load(&find_profile(profile)?)?)?;
    let excluded = |name: &str, type_name: &str| {
        profile.excludes(&Interface::new(InterfaceKind::Publication, "", name, type_name))
    };
    let book = profile.rule_book()?;
    let review = if bag.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
        ensure!(table.is_none(), "--signals needs a bag to take them from");
        review::check_table(&book, bag)
    } else {
        review::check(book, &profile.input_topics(), excluded, bag, table, &Registry::from_env())
    };
    let review = match review {
        Ok(review) => review,
        Err(ReviewError::Rule(error)) => bail!(profile.blame_rule(error)),
        Err(ReviewError::Signal { signal, problem }) => {
            bail!(profile.blame(&format!("signals.{signal}"), problem))
        }
        Err(error) => bail!(error),
    };
    say(&review);
    Ok(review.exit_status())
}
