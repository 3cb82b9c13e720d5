//! A profile against a robot's description: what it lacks, and which of its inputs are fuzzed.

use std::sync::Arc;

use super::restate::expand;
use super::{InputSpec, Profile, ProfileError, Reset, Twin};
use crate::case::{Case, Port, Step, StepError, StepKind};
use crate::interface::{
    CLOCK_TYPE, Description, Interface, InterfaceKind, Missing, absolute, hazard, is_pattern,
    matches,
};
use crate::message::{Registry, nearest};
use crate::trace::{FAULTY, in_twin};

const MOST_NAMED: usize = 10;
const SIMULATION_RESET: &str = "simulation_interfaces/srv/ResetSimulation";

/// The lists of steps that a profile spells out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fixed {
    Reset,
    Stop,
    Prelude,
    Background,
}

impl Fixed {
    pub(super) const ALL: [Self; 4] = [Self::Reset, Self::Stop, Self::Prelude, Self::Background];
}

/// An input to fuzz. Its `fields` and `seeds` are in terms of the port's own message type.
pub struct Choice {
    pub port: Arc<Port>,
    pub spec: InputSpec,
    /// Of the entry that chose it, for errors.
    pub key: String,
}

#[derive(Default)]
pub struct Selection {
    pub chosen: Vec<Choice>,
    /// Each with its reason.
    pub left_out: Vec<(Interface, &'static str)>,
}

/// The interfaces that one entry of `inputs` picks.
struct Offer<'a> {
    key: String,
    spec: &'a InputSpec,
    /// In full, and not by a pattern.
    named: bool,
    kind: StepKind,
    interfaces: Vec<Interface>,
}

impl Selection {
    /// Why there is nothing to fuzz, if there is not.
    pub fn emptiness(&self) -> Option<String> {
        let left_out = self.left_out.iter().take(MOST_NAMED).map(|(input, reason)| {
            format!("\n    left out unless a profile names it: {} {reason}", input.name)
        });
        let cause = "the robot takes no input, so there is nothing to fuzz".to_owned();
        self.chosen.is_empty().then(|| std::iter::once(cause).chain(left_out).collect())
    }
}

/// `pattern` may leave out the `msg/` in the middle.
fn is_of_type(interface: &Interface, pattern: &str) -> bool {
    let short = ["/msg/", "/srv/", "/action/"]
        .iter()
        .fold(interface.type_name.clone(), |name, middle| name.replace(middle, "/"));
    matches(pattern, &interface.type_name) || matches(pattern, &short)
}

impl InputSpec {
    fn picks(&self, robot: &Description) -> Result<(StepKind, String, Vec<Interface>), StepError> {
        let (kind, name) = self.destination()?;
        let name = robot.find(kind.interface(), &name).map_or(name.clone(), |one| one.name.clone());
        let mut picked = robot.merged(kind.interface());
        picked.retain(|one| {
            matches(&name, &one.name) && self.type_name.iter().all(|ty| is_of_type(one, ty))
        });
        if picked.is_empty() {
            let wanted =
                self.type_name.iter().fold(name, |name, ty| format!("{name} of type {ty}"));
            return Err(robot.missing(kind.interface(), &wanted).into());
        }
        Ok((kind, name, picked))
    }
}

impl Profile {
    /// The names and patterns of the topics that carry what a case sends.
    pub fn input_topics(&self) -> Vec<String> {
        let topics = self.inputs.iter().flatten().filter_map(|input| input.topic.clone());
        let of_twins = topics.clone().flat_map(|topic| {
            let named =
                move |twin: &Twin| Some(in_twin(&twin.name, &twin.name_for(&absolute(&topic))?));
            self.twins.iter().filter_map(named)
        });
        topics.chain(of_twins).chain([format!("{FAULTY}/*")]).collect()
    }

    pub fn excludes(&self, interface: &Interface) -> bool {
        let by_name = |pattern: &String| matches(&absolute(pattern), &interface.name);
        self.exclude.iter().any(|pattern| {
            by_name(pattern) || (pattern.contains('/') && is_of_type(interface, pattern))
        })
    }

    /// Each input's key and entry, with the interfaces that it picks.
    fn listed(&self, robot: &Description) -> Result<Vec<Offer<'_>>, ProfileError> {
        let offers = self.inputs.iter().flatten().enumerate().map(|(index, spec)| {
            let key = format!("inputs.{index}");
            let (kind, name, interfaces) =
                spec.picks(robot).map_err(|error| self.blame(&key, error))?;
            Ok(Offer { key, spec, named: !is_pattern(&name), kind, interfaces })
        });
        offers.collect()
    }

    /// Fails with the first thing that the profile names and the robot does not have.
    pub fn check_against(&self, robot: &Description) -> Result<(), ProfileError> {
        self.listed(robot)?;
        for (key, step) in Fixed::ALL.into_iter().flat_map(|list| self.written(list)) {
            let found = step
                .destination()
                .and_then(|(kind, name)| Ok(robot.find(kind.interface(), &name)?));
            found.map_err(|error| self.blame(&key, error))?;
        }
        let (clock, ready) = (self.target.clock.as_ref(), self.target.ready.as_ref());
        let advance = self.target.stepping().map(|(service, _)| service);
        for (key, kind, name) in [
            ("target.clock.advance", InterfaceKind::Service, advance.as_ref()),
            ("target.clock.topic", InterfaceKind::Publication, clock.map(|clock| &clock.topic)),
            (
                "target.ready.service",
                InterfaceKind::Service,
                ready.and_then(|ready| ready.service.as_ref()),
            ),
            (
                "target.ready.topic",
                InterfaceKind::Publication,
                ready.and_then(|ready| ready.topic.as_ref()),
            ),
        ] {
            let found = name.map(|name| robot.find(kind, &absolute(name))).transpose();
            found.map_err(|error| self.blame(key, error))?;
        }
        for (signal, name) in self.rule_book()?.own_parameters() {
            if !robot.parameters.contains_key(&name) {
                let hint = nearest(&name, robot.parameters.keys().map(String::as_str));
                let hint = hint.map_or(String::new(), |near| format!("; did you mean {near}?"));
                return Err(self.blame(
                    &format!("signals.{signal}"),
                    format!("the robot has no parameter {name}{hint}"),
                ));
            }
        }
        for book in [self.rest_book()?, self.fence_book()?].into_iter().flatten() {
            book.on_topics(&Vec::from_iter(robot.channels().into_keys()))
                .map_err(|error| self.blame_rule(error))?;
        }
        self.reset_services(robot).map(drop).map_err(|error| self.blame("target.reset", error))
    }

    /// The services that `reset` asks for by type or, if it is left out, that may be resets.
    fn reset_services(&self, robot: &Description) -> Result<Vec<Interface>, Missing> {
        let kind = InterfaceKind::Service;
        let (simulators, mut others): (Vec<_>, Vec<_>) = robot
            .merged(kind)
            .into_iter()
            .partition(|service| service.type_name == SIMULATION_RESET);
        others.retain(|service| service.name.ends_with("/reset") && !self.excludes(service));
        match self.target.reset {
            Some(Reset::Simulation) if simulators.is_empty() => {
                Err(robot.missing(kind, &format!("of type {SIMULATION_RESET}")))
            }
            Some(Reset::Simulation) => Ok(simulators),
            // Nothing is sent to a real robot on a guess.
            None if !self.target.is_real() => Ok([simulators, others].concat()),
            _ => Ok(Vec::new()),
        }
    }

    /// Each step of the list, in the order in which it is written.
    pub fn steps(
        &self,
        list: Fixed,
        robot: &Description,
        registry: &Registry,
    ) -> impl Iterator<Item = Result<Step, ProfileError>> {
        self.written(list).map(|(key, step)| {
            step.resolve(robot, registry).map_err(|error| self.blame(&key, error))
        })
    }

    /// The steps that reset the robot; none if only a restart does.
    pub fn reset(&self, robot: &Description, registry: &Registry) -> Result<Case, ProfileError> {
        let services =
            self.reset_services(robot).map_err(|error| self.blame("target.reset", error))?;
        let calls = services.iter().map(|service| {
            let port = Port::find(StepKind::Call, &service.name, robot, registry);
            let port = port.map_err(|error| self.blame("target.reset", error))?;
            Ok(Step::once(Arc::clone(&port), port.ty.default_value()))
        });
        self.steps(Fixed::Reset, robot, registry).chain(calls).collect()
    }

    pub fn select(
        &self,
        robot: &Description,
        registry: &Registry,
    ) -> Result<Selection, ProfileError> {
        let all = InputSpec::default();
        let mut offers = self.listed(robot)?;
        // An input that is named in full keeps its own settings against any pattern.
        offers.sort_by_key(|offer| !offer.named);
        if self.inputs.is_none() {
            offers.extend(StepKind::ALL.map(|kind| {
                let interfaces = robot.merged(kind.interface());
                Offer { key: "inputs".to_owned(), spec: &all, named: false, kind, interfaces }
            }));
        }
        let advance = self.target.stepping().map(|(service, _)| service);
        let mut selection = Selection::default();
        for Offer { key, spec, named, kind, interfaces } in offers {
            let blame = |error| self.blame(&key, error);
            for interface in interfaces {
                let is_it = |choice: &Choice| {
                    choice.port.kind == kind && choice.port.name == interface.name
                };
                let is_clock = !named && interface.type_name == CLOCK_TYPE;
                if named && selection.chosen.iter().any(is_it) {
                    return Err(self.blame(&key, format!("{} is listed twice", interface.name)));
                } else if is_clock
                    || selection.chosen.iter().any(is_it)
                    || advance.as_ref() == Some(&interface.name)
                {
                    continue;
                } else if !named && self.excludes(&interface) {
                    selection.left_out.push((interface, "is excluded"));
                    continue;
                }
                let port = Port::find(kind, &interface.name, robot, registry).map_err(blame)?;
                let value = robot.parameters.get(&port.name).map(|parameter| &parameter.value);
                match hazard(&interface, &port.ty, value).filter(|_| !named) {
                    Some(reason) => selection.left_out.push((interface, reason)),
                    None => {
                        let spec = match kind.disturbs() {
                            true => spec
                                .of_faults(&interface, &key, registry)
                                .map_err(|fault| self.place(fault))?,
                            false => expand(spec, &port, robot).map_err(blame)?,
                        };
                        selection.chosen.push(Choice { port, spec, key: key.clone() });
                    }
                }
            }
        }
        Ok(selection)
    }
}
