//! The rule books that a profile makes: the oracle's, and the small ones by which the bridge steers.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::include::words;
use super::{Profile, ProfileError};
use crate::rule::RuleBook;

impl Profile {
    pub fn rule_book(&self) -> Result<RuleBook, ProfileError> {
        RuleBook::parse(&self.signals, &self.define, &self.rules, &self.checks)
            .and_then(|book| book.with_feedback(&self.feedback))
            .map(|book| book.with_comparisons(self.comparisons()))
            .map_err(|error| self.blame_rule(error))
    }

    /// With `rules`, no check, and only the signals and definitions that `texts` need.
    pub(super) fn book_for<'a>(
        &'a self,
        texts: impl IntoIterator<Item = &'a String>,
        rules: &IndexMap<String, String>,
    ) -> Result<RuleBook, ProfileError> {
        let mut used = BTreeSet::from_iter(texts.into_iter().flat_map(|text| words(text)));
        // A definition uses only those before it.
        for (name, text) in self.define.iter().rev() {
            if used.contains(&**name) {
                used.extend(words(text));
            }
        }
        let [signals, define] = [&self.signals, &self.define].map(|all| {
            IndexMap::from_iter(all.clone().into_iter().filter(|(name, _)| used.contains(&**name)))
        });
        let book = RuleBook::parse(&signals, &define, rules, &IndexMap::new());
        book.map(RuleBook::without_checks).map_err(|error| self.blame_rule(error))
    }

    /// Its only rule passes a recording that ends with the target's condition true.
    fn ending_with(
        &self,
        key: &str,
        condition: Option<&String>,
    ) -> Result<Option<RuleBook>, ProfileError> {
        let Some(condition) = condition else { return Ok(None) };
        let blame = |error| self.blame_rule(error);
        // The whole book knows the nearest name to one that is mistyped.
        self.rule_book()?.ending_with(key, condition).map_err(blame)?;
        self.book_for([condition], &IndexMap::new())?
            .ending_with(key, condition)
            .map(Some)
            .map_err(blame)
    }

    pub fn rest_book(&self) -> Result<Option<RuleBook>, ProfileError> {
        self.ending_with("rests_when", self.target.rests_when.as_ref())
    }

    pub fn fence_book(&self) -> Result<Option<RuleBook>, ProfileError> {
        self.ending_with("fence", self.target.fence.as_ref())
    }
}
