//! A profile's signals, definitions, rules and checks, parsed and with their names resolved.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::check::{BUILT_IN, BuiltIn};
use super::compare::{Comparison, Pair};
use super::error::{Problem, RuleError, Section, suggest};
use super::formula::{ConditionId, Formulas, Number, NumberId, Term};
use super::parse::{KEYWORDS, parse};
use super::signal::{Need, Signal};
use super::token::is_word;
use crate::interface::{absolute, is_version_of};
use crate::trace::split_twin;

/// Stands for every topic that the robot publishes.
const ALL_TOPICS: &str = "*";

/// What a profile asks of a robot. It needs no robot, so a bad profile is refused before anything
/// starts.
#[derive(Debug, Clone)]
pub struct RuleBook {
    pub(super) signals: Vec<Signal>,
    pub(super) formulas: Formulas,
    pub(super) rules: Vec<Rule>,
    pub(super) checks: Vec<&'static BuiltIn>,
    pub(super) feedback: Vec<(String, NumberId)>,
    pub(super) pairs: Vec<Pair>,
    /// Signals and definitions.
    names: IndexMap<String, Term>,
}

#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub name: String,
    pub condition: ConditionId,
}

impl RuleBook {
    /// Parses a profile's sections of the same names. A definition may use those before it.
    pub fn parse(
        signals: &IndexMap<String, String>,
        define: &IndexMap<String, String>,
        rules: &IndexMap<String, String>,
        checks: &IndexMap<String, bool>,
    ) -> Result<Self, RuleError> {
        let mut book = Self {
            signals: Vec::new(),
            formulas: Formulas::default(),
            rules: Vec::new(),
            checks: enabled_checks(checks)?,
            feedback: Vec::new(),
            pairs: Vec::new(),
            names: IndexMap::new(),
        };
        let mut names = IndexMap::new();
        for (name, source) in signals {
            let signal = check_name(name, &names).and_then(|()| Signal::parse(name, source));
            let number = book.formulas.add_number(Number::Signal(book.signals.len()));
            book.signals.push(signal.map_err(|problem| problem.in_entry(Section::Signals, name))?);
            names.insert(name.clone(), number.into());
        }
        for (name, text) in define {
            check_name(name, &names).map_err(|problem| problem.in_entry(Section::Define, name))?;
            let term = parse(text, &names, &mut book.formulas)
                .map_err(|located| located.in_entry(Section::Define, name, text))?;
            names.insert(name.clone(), term);
        }
        for (name, text) in rules {
            book.add_rule(name, text, &names)?;
        }
        let defined = names.values().skip(signals.len()).copied();
        for term in
            Vec::from_iter(defined.chain(book.rules.iter().map(|rule| rule.condition.into())))
        {
            book.note_needs(term);
        }
        Ok(Self { names, ..book })
    }

    /// Adds a profile's `feedback`.
    pub fn with_feedback(mut self, feedback: &IndexMap<String, String>) -> Result<Self, RuleError> {
        for (name, text) in feedback {
            let number = parse(text, &self.names, &mut self.formulas)
                .and_then(|term| match term {
                    Term::Number(id) => Ok(id),
                    Term::Condition(_) => Err(Problem::NotANumber(text.trim().to_owned()).at(0)),
                })
                .map_err(|located| located.in_entry(Section::Feedback, name, text))?;
            self.note_needs(number.into());
            self.feedback.push((name.clone(), number));
        }
        Ok(self)
    }

    /// Each must name two of the book's signals.
    pub fn with_comparisons(mut self, comparisons: Vec<Comparison>) -> Self {
        for comparison in comparisons {
            let place = |name: &str| self.signals.iter().position(|signal| signal.name == name);
            if let (Some(own), Some(other)) = (place(&comparison.signal), place(&comparison.other))
            {
                [own, other]
                    .into_iter()
                    .for_each(|side| _ = self.signals[side].needs.insert(Need::Value));
                self.pairs.push(Pair::new(comparison, [own, other]));
            }
        }
        self
    }

    pub fn without_checks(self) -> Self {
        Self { checks: Vec::new(), ..self }
    }

    /// The same signals with one rule: that a recording ends with `text` true.
    /// `key` is where the target has it.
    pub fn ending_with(mut self, key: &str, text: &str) -> Result<Self, RuleError> {
        let mut read = |text: &str| match parse(text, &self.names, &mut self.formulas)? {
            Term::Condition(id) => Ok(id),
            Term::Number(_) => Err(Problem::NotACondition(text.trim().to_owned()).at(0)),
        };
        let condition = read(text).and_then(|_| read(&format!("eventually always ({text})")));
        let condition =
            condition.map_err(|located| located.in_entry(Section::Target, key, text))?;
        self.note_needs(condition.into());
        let rules = vec![Rule { name: key.to_owned(), condition }];
        Ok(Self { rules, ..self })
    }

    fn note_needs(&mut self, term: Term) {
        for &(signal, need) in &self.formulas.facts(term).needs {
            self.signals[signal].needs.insert(need);
        }
    }

    /// With each signal's topic as the robot has it, among `topics`.
    pub fn on_topics(mut self, topics: &[String]) -> Result<Self, RuleError> {
        let topics = Vec::from_iter(topics.iter().map(|topic| absolute(topic)));
        for Signal { name, topic, .. } in &mut self.signals {
            let versioned = || topics.iter().rfind(|known| is_version_of(topic, known));
            let Some(found) = topics.iter().find(|known| *known == topic).or_else(versioned) else {
                let nearest = suggest(&topic[1..], topics.iter().map(|known| &known[1..]));
                let (topic, nearest) = (topic.clone(), nearest.map(|near| format!("/{near}")));
                return Err(
                    Problem::UnknownTopic { topic, nearest }.in_entry(Section::Signals, name)
                );
            };
            topic.clone_from(found);
        }
        Ok(self)
    }

    /// The topics to record, sorted. `*` stands for all that the robot publishes.
    pub fn topics(&self) -> Vec<String> {
        let all = self.checks.iter().any(|check| check.reads_all_topics).then_some(ALL_TOPICS);
        let named = self.signals.iter().map(|signal| signal.topic.as_str());
        let topics: BTreeSet<&str> = named.chain(all).collect();
        topics.into_iter().map(str::to_owned).collect()
    }

    /// Each signal that is a parameter of the target's, with that parameter as `/node:name`.
    pub fn own_parameters(&self) -> Vec<(String, String)> {
        let signals = self.signals.iter().filter(|signal| split_twin(&signal.topic).0.is_none());
        signals.filter_map(|signal| Some((signal.name.clone(), signal.parameter()?))).collect()
    }

    /// How long after the last step the rules must see, for their future and past windows to fill.
    pub fn watch_ns(&self) -> i64 {
        let watches_ns = self.rules.iter().map(|rule| self.formulas.facts(rule.condition).watch_ns);
        watches_ns.chain(self.pairs.iter().map(Pair::watch_ns)).max().unwrap_or(0)
    }

    fn add_rule(
        &mut self,
        name: &str,
        text: &str,
        names: &IndexMap<String, Term>,
    ) -> Result<(), RuleError> {
        // Even when the check is off: a finding's rule name must mean one thing in every run.
        if BUILT_IN.iter().any(|check| check.name == name) {
            return Err(Problem::NameTaken("a built-in check").in_entry(Section::Rules, name));
        }
        let condition = parse(text, names, &mut self.formulas)
            .and_then(|term| match term {
                Term::Condition(id) if self.formulas.facts(id).temporal => Ok(id),
                _ => Err(Problem::Timeless.at(0)),
            })
            .map_err(|located| located.in_entry(Section::Rules, name, text))?;
        self.rules.push(Rule { name: name.to_owned(), condition });
        Ok(())
    }
}

fn check_name(name: &str, taken: &IndexMap<String, Term>) -> Result<(), Problem> {
    if !is_word(name) {
        Err(Problem::BadName)
    } else if KEYWORDS.contains(&name) {
        Err(Problem::NameTaken("the rule language"))
    } else if taken.contains_key(name) {
        Err(Problem::NameTaken("a signal"))
    } else {
        Ok(())
    }
}

fn enabled_checks(switches: &IndexMap<String, bool>) -> Result<Vec<&'static BuiltIn>, RuleError> {
    let known = || BUILT_IN.iter().map(|check| check.name);
    if let Some(name) = switches.keys().find(|name| !known().any(|known| known == *name)) {
        let nearest = suggest(name, known());
        return Err(Problem::UnknownCheck { nearest }.in_entry(Section::Checks, name));
    }
    Ok(BUILT_IN.iter().filter(|check| switches.get(check.name) != Some(&false)).collect())
}
