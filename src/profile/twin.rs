//! A profile's `twins` and `compare`: further robots that get every case. `docs/twins.md` is the manual.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;

use super::include::words;
use super::{Fault, InputSpec, Profile, ProfileError, Source, or_empty, require, text_of};
use crate::case::{MILLISECOND_NS, Span};
use crate::interface::{absolute, matches, split_parameter};
use crate::message::{Plain, nearest};
use crate::rule::{Comparison, RuleBook};
use crate::trace::in_twin;

const USUAL_DELAY: Span = Span(200 * MILLISECOND_NS);
/// Ordinary cases, each played twice.
const LEARNING_CASES: u64 = 24;

#[serde_with::apply(
    Vec => #[serde(default, deserialize_with = "or_empty")],
    IndexMap => #[serde(default, deserialize_with = "or_empty")],
)]
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TwinSpec {
    /// Its own profile: a file relative to this one, or a shipped name.
    pub profile: PathBuf,
    /// Values for that profile's `arguments`.
    set: IndexMap<String, Plain>,
    /// Its names for the target's inputs and nodes, where they differ. It is not sent one that is null.
    names: IndexMap<String, Option<String>>,
    /// Rules of its own profile. It plays each case first, and one that breaks them is kept from the target.
    pub veto: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CompareSpec {
    /// How far apart the two may be. Left out, it is learnt from repeated cases.
    within: Option<f64>,
    /// How far one may lag the other.
    delay: Option<Span>,
}

#[derive(Debug, Clone)]
pub struct Twin {
    pub name: String,
    pub spec: TwinSpec,
    /// Its own, but for the inputs and the timing, which are the target's.
    pub profile: Profile,
}

impl Twin {
    /// `None` if it is not to get that input.
    pub fn name_for(&self, input: &str) -> Option<String> {
        let mapped = |own: &str| {
            let (_, other) =
                self.spec.names.iter().find(|(name, _)| matches(&absolute(name), own))?;
            Some(other.as_deref().map(absolute))
        };
        let (node, parameter) = split_parameter(input);
        let by_node = || mapped(node).map(|node| node.map(|node| format!("{node}:{parameter}")));
        mapped(input).or_else(by_node).unwrap_or_else(|| Some(input.to_owned()))
    }

    /// Where its command runs, if its profile says.
    pub fn folder(&self) -> Option<PathBuf> {
        let file = Path::new(&self.profile.source_of("target.folder")?.name);
        Some(file.with_file_name("").join(self.profile.target.folder.as_ref()?))
    }

    pub fn veto_book(&self) -> Result<Option<RuleBook>, ProfileError> {
        let mut rules = self.profile.rules.clone();
        rules.retain(|name, _| self.spec.veto.contains(name));
        (!rules.is_empty()).then(|| self.profile.book_for(rules.values(), &rules)).transpose()
    }

    fn signal(&self, name: &str) -> String {
        format!("{}_{name}", self.name)
    }
}

impl Profile {
    /// Reads each twin's profile, and takes in those of its signals that this one uses.
    pub(super) fn meet_twins(&mut self, sources: &[Source]) -> Result<(), ProfileError> {
        for (name, spec) in self.twin_specs.clone() {
            let own = Vec::from_iter(sources.iter().filter(|file| file.twin == name).cloned());
            let twin = Twin { profile: Self::merged(&own)?, name, spec };
            self.check_twin(&twin).map_err(|fault| self.place(fault))?;
            twin.profile.rule_book()?;
            twin.profile.rest_book()?;
            self.twins.push(twin);
        }
        self.check_compare().map_err(|fault| self.place(fault))?;
        let compared = self.comparisons();
        let texts =
            [&self.define, &self.rules, &self.feedback].into_iter().flat_map(IndexMap::values);
        let used = Vec::from_iter(
            texts.flat_map(|text| words(text)).chain(compared.iter().map(|one| &*one.other)),
        );
        let all = self.twins.iter().flat_map(|twin| {
            let signals = twin.profile.signals.iter();
            signals.map(|(name, source)| {
                (twin.signal(name), in_twin(&twin.name, &absolute(source.trim())))
            })
        });
        for (name, source) in Vec::from_iter(all.filter(|(name, _)| used.contains(&&**name))) {
            if self.signals.insert(name.clone(), source).is_some() {
                return Err(self.blame(&format!("signals.{name}"), "a twin's signal has this name"));
            }
        }
        Ok(())
    }

    fn check_twin(&self, Twin { name, spec, profile }: &Twin) -> Result<(), Fault> {
        let key = format!("twins.{name}");
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        require(
            is_word,
            &key,
            "a twin's name is a letter, and then letters, digits and underscores",
        )?;
        require(
            !profile.target.is_real(),
            &key,
            "is a real robot; make that the `target`, and the simulator its twin",
        )?;
        require(!self.ill_typed, "ill_typed", "cannot be used with twins")?;
        spec.veto.iter().try_for_each(|rule| {
            let hint = suggestion(rule, profile.rules.keys());
            require(
                profile.rules.contains_key(rule),
                &format!("{key}.veto"),
                format!("its profile has no rule `{rule}`{hint}"),
            )
        })
    }

    fn check_compare(&self) -> Result<(), Fault> {
        for (signal, spec) in self.compare.iter().flatten() {
            let key = format!("compare.{signal}");
            let hint = suggestion(signal, self.signals.keys());
            require(self.signals.contains_key(signal), &key, format!("is no signal{hint}"))?;
            let is_shared = self.twins.iter().any(|twin| twin.profile.signals.contains_key(signal));
            require(is_shared, &key, "no twin's profile has a signal of this name")?;
            let within = spec.as_ref().and_then(|spec| spec.within);
            require(
                within.is_none_or(|within| within >= 0.0 && within.is_finite()),
                &key,
                "`within` must be a number from 0 up",
            )?;
        }
        Ok(())
    }

    /// Makes the twins ready to run. `--set fake.speed=2` is for the twin `fake`.
    pub(super) fn prepare_twins(
        &mut self,
        arguments: &IndexMap<String, String>,
    ) -> Result<(), ProfileError> {
        for twin in &mut self.twins {
            let stated = twin.spec.set.iter().map(|(name, value)| (name.clone(), text_of(value)));
            let given = arguments.iter().filter_map(|(name, value)| {
                Some((name.strip_prefix(&twin.name)?.strip_prefix('.')?.to_owned(), value.clone()))
            });
            let own = stated.chain(given).collect();
            let inputs = self.inputs.iter().flatten().filter_map(|spec| {
                let (kind, name) = spec.destination().ok().filter(|(kind, _)| !kind.disturbs())?;
                Some(InputSpec::free(kind, twin.name_for(&name)?))
            });
            let inputs = Some(Vec::from_iter(inputs)).filter(|inputs| !inputs.is_empty());
            let profile = &mut twin.profile;
            profile
                .fill_arguments(&own)
                .and_then(|()| profile.check())
                .map_err(|fault| profile.place(fault))?;
            (profile.inputs, profile.timing, profile.target.share_graph) =
                (inputs, self.timing, false);
            self.target.alone |= profile.target.alone;
        }
        Ok(())
    }

    /// Without `compare`, of each signal that both sides have and that is a field of an output.
    pub fn comparisons(&self) -> Vec<Comparison> {
        let inputs = Vec::from_iter(self.input_topics().iter().map(|topic| absolute(topic)));
        let is_output = |source: &str| {
            let topic = absolute(source.trim().split('.').next().unwrap_or_default());
            source.contains('.')
                && !source.contains(':')
                && !source.contains("/_request")
                && !inputs.iter().any(|input| matches(input, &topic))
        };
        let outputs = self.signals.iter().filter(|(_, source)| is_output(source));
        let specs = self
            .compare
            .clone()
            .unwrap_or_else(|| outputs.map(|(name, _)| (name.clone(), None)).collect());
        let pairs = self.twins.iter().flat_map(|twin| {
            let shared =
                specs.iter().filter(|(signal, _)| twin.profile.signals.contains_key(*signal));
            shared.map(|(signal, spec)| {
                let CompareSpec { within, delay } = spec.clone().unwrap_or_default();
                let delay_ns = delay.unwrap_or(USUAL_DELAY).0;
                Comparison {
                    signal: signal.clone(),
                    other: twin.signal(signal),
                    twin: twin.name.clone(),
                    within,
                    delay_ns,
                }
            })
        });
        pairs.collect()
    }

    /// How many of a campaign's first cases go to learning tolerances.
    pub fn learning_cases(&self) -> u64 {
        if self.comparisons().iter().any(|one| one.within.is_none()) { LEARNING_CASES } else { 0 }
    }
}

fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> String {
    nearest(name, known.map(String::as_str))
        .map_or(String::new(), |near| format!("; did you mean `{near}`?"))
}
