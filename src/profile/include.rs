//! Included files, merged into the profile that includes them.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{Fault, Profile, ProfileError, Source};
use crate::message::{Plain, read_yaml, write_yaml};

/// These are merged entry by entry. Any other key is taken whole from one file.
const SECTIONS: [&str; 9] =
    ["arguments", "target", "timing", "signals", "define", "rules", "feedback", "checks", "accept"];
/// An entry of these with no value can only be meant to take an included one away.
const EXPRESSIONS: [&str; 4] = ["signals", "define", "rules", "feedback"];

type Entries = IndexMap<String, Plain>;

struct Merger<'a> {
    sources: &'a [Source],
    /// For each key, the index of the file that has the say.
    origins: BTreeMap<String, usize>,
    /// The keys that more than one file has.
    replaced: Vec<String>,
}

impl Merger<'_> {
    /// A file wins over all that it includes, but two files side by side must agree.
    fn add(
        &mut self,
        all: &mut Entries,
        name: String,
        key: String,
        entry: Plain,
        file: usize,
    ) -> Result<(), ProfileError> {
        let Some(known) = all.get(&name) else {
            all.insert(name, entry);
            self.origins.insert(key, file);
            return Ok(());
        };
        let parent =
            |&index: &usize| (index > 0).then(|| self.sources[index].parent.min(index - 1));
        let is_above =
            std::iter::successors(Some(file), parent).any(|above| above == self.origins[&key]);
        if !is_above && *known != entry {
            let problem = "another included file says otherwise; settle it in the profile";
            return Err(self.sources[file].place(Fault::at(key, problem)));
        }
        self.replaced.push(key);
        Ok(())
    }

    fn merge(&mut self) -> Result<Entries, ProfileError> {
        let (mut whole, mut sections) = (Entries::new(), IndexMap::<String, Entries>::new());
        for (file, source) in self.sources.iter().enumerate() {
            for (key, value) in source.parse::<Entries>()? {
                match value {
                    Plain::Map(entries) if SECTIONS.contains(&&*key) => {
                        let section = sections.entry(key.clone()).or_default();
                        for (name, entry) in entries {
                            self.add(section, name.clone(), format!("{key}.{name}"), entry, file)?;
                        }
                    }
                    _ if key == "include" || SECTIONS.contains(&&*key) => {}
                    value => self.add(&mut whole, key.clone(), key, value, file)?,
                }
            }
        }
        for (section, entries) in
            sections.iter_mut().filter(|(key, _)| EXPRESSIONS.contains(&key.as_str()))
        {
            entries.retain(|name, entry| {
                *entry != Plain::Null || !self.replaced.contains(&format!("{section}.{name}"))
            });
        }
        whole.extend(sections.into_iter().map(|(key, entries)| (key, Plain::Map(entries))));
        Ok(whole)
    }
}

impl Profile {
    pub(super) fn merged(sources: &[Source]) -> Result<Self, ProfileError> {
        // Each by itself first, since only its own text has lines and columns.
        let mut each = sources.iter().map(Source::parse).collect::<Result<Vec<Self>, _>>()?;
        let mut merger = Merger { sources, origins: BTreeMap::new(), replaced: Vec::new() };
        let mut profile = match sources {
            [] | [_] => each.pop().unwrap_or_default(),
            [first, ..] => write_yaml(&merger.merge()?)
                .and_then(|text| read_yaml(&text))
                .map_err(|error| ProfileError::unplaced(&first.name, error.message))?,
        };
        profile.define = in_order_of_use(std::mem::take(&mut profile.define));
        Ok(Self { sources: sources.to_vec(), origins: merger.origins, ..profile })
    }

    /// The file that the entry with that key, or the one around it, was taken from.
    pub fn source_of(&self, key: &str) -> Option<&Source> {
        let around = key.rmatch_indices('.').map(|(dot, _)| &key[..dot]);
        let file = std::iter::once(key).chain(around).find_map(|key| self.origins.get(key));
        self.sources.get(file.copied().unwrap_or(0))
    }
}

/// All that may be a name in an expression.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_'))
}

/// Puts each definition after those that it names, whichever files they are from. A circle is
/// left for the rule book to refuse.
fn in_order_of_use(mut waiting: IndexMap<String, String>) -> IndexMap<String, String> {
    let mut ordered = IndexMap::new();
    for name in Vec::from_iter(waiting.keys().cloned()) {
        let mut chain = Vec::from_iter(waiting.swap_remove_entry(&name));
        while let Some((_, text)) = chain.last() {
            let used = words(text).find_map(|word| waiting.swap_remove_entry(word));
            match used {
                Some(used) => chain.push(used),
                None => ordered.extend(chain.pop()),
            }
        }
    }
    ordered
}
