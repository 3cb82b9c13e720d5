//! A finding's case as an rclpy script, for those who have no RoboFuzz.

mod literal;

use std::collections::BTreeSet;

use askama::Template;

use super::Finding;
use crate::case::{Case, Chain, MILLISECOND_NS, Port, Step, StepKind, lifecycle};
use crate::inspect::STARTUP;
use crate::interface::{Description, split_parameter};
use crate::message::{FieldPath, Registry, Shape};
use crate::profile::{Fixed, Profile};
use crate::trace::Recording;
use literal::{Python, seconds, text};

/// Between the lists of steps, and after the last: a robot that dies takes a moment to say so.
const REST_NS: i64 = 200 * MILLISECOND_NS;
const ANSWER_NS: i64 = 2_000 * MILLISECOND_NS;
const MOST_WATCHED: usize = 4;

#[derive(Template)]
#[template(path = "reproduce.py.txt", escape = "none")]
struct Script {
    /// All but `imports` and `kinds` are Python expressions.
    expected: String,
    command: String,
    imports: BTreeSet<String>,
    kinds: BTreeSet<&'static str>,
    confined: bool,
    /// The name of the clock that the robot follows, if it is for the script to publish.
    followed: Option<String>,
    /// The name and type of the service that steps the robot, and the length of a step.
    clock: Option<(String, String, String)>,
    /// The name and type of the topic that tells the robot's time, and that time in ns.
    own_time: Option<(String, String, String)>,
    /// How long to wait for an answer, and whether for a goal's result.
    answer: String,
    awaits_results: bool,
    watched: Vec<String>,
    /// Comments, and calls that put a step on the schedule.
    lines: Vec<String>,
    stop: Vec<String>,
    end: String,
}

pub struct Scene<'a> {
    pub profile: &'a Profile,
    pub robot: &'a Description,
    pub registry: &'a Registry,
}

struct Writer<'a> {
    robot: &'a Description,
    python: Python,
    kinds: BTreeSet<&'static str>,
    lines: Vec<String>,
    now_ns: i64,
}

impl Writer<'_> {
    /// What to call to send the step once.
    fn action(&mut self, step: &Step) -> String {
        let Port { kind, name, ty } = &*step.port;
        self.kinds.insert(kind.key());
        let (quoted, class) = (text(name), self.python.class(step.port.interface_type()));
        let message = match step.ill_typed.as_ref().and_then(|_| step.cdr_at(0).ok()) {
            Some(cdr) => literal::bytes(&cdr),
            None => self.python.message(ty, &step.value),
        };
        match kind {
            StepKind::Publish => {
                let subscriptions = self.robot.merged(kind.interface());
                let latched =
                    subscriptions.iter().any(|end| end.name == *name && end.qos.transient_local);
                format!(
                    "publish({quoted}, {class}, lambda: {message}{})",
                    if latched { ", latched=True" } else { "" }
                )
            }
            StepKind::Call => format!("call({quoted}, {class}, lambda: {message})"),
            StepKind::Goal => format!(
                "send_goal({quoted}, {class}, lambda: {message}, cancel_after={})",
                seconds(step.length_ns)
            ),
            StepKind::Set => {
                let (node, own) = split_parameter(name);
                format!("set_parameter({}, {}, {message})", text(node), text(own))
            }
            StepKind::Transition => format!("take_to({quoted}, {})", lifecycle::id(&step.value)),
            StepKind::Fault | StepKind::Outage => unreachable!("a case with a fault has no script"),
        }
    }

    fn add(&mut self, title: &str, case: &Case) {
        if case.steps.is_empty() {
            return;
        }
        self.lines.push(format!("# {title}"));
        let schedule = case.schedule();
        for (index, step) in case.steps.iter().enumerate() {
            let count = schedule.iter().filter(|(_, sent)| *sent == index).count();
            self.put(step, if step.port.kind == StepKind::Publish { count as i64 } else { 1 });
        }
        self.now_ns += case.end_ns() + REST_NS;
    }

    /// The script does not judge `rests_when`, so it goes on for as long as a start may take.
    fn repeat_reset(&mut self, profile: &Profile, reset: &Case) {
        if profile.target.rests_when.is_none() {
            return;
        }
        self.lines.push("# Again and again, until the robot is surely at rest.".to_owned());
        let period_ns = reset.end_ns() + REST_NS;
        let length_ns = profile.target.startup.map_or(STARTUP.as_nanos() as i64, |span| span.0);
        let count =
            (length_ns / (period_ns + profile.timing().answer.unwrap_or_default().0)).max(1);
        for step in &reset.steps {
            self.put(&Step { period_ns, ..step.clone() }, count);
        }
        self.now_ns += count * period_ns;
    }

    fn put(&mut self, step: &Step, count: i64) {
        let repeats = if count > 1 {
            format!(", times={count}, every={}", seconds(step.period_ns))
        } else {
            String::new()
        };
        let (at, action) = (seconds(self.now_ns + step.at_ns), self.action(step));
        self.lines.push(format!("at({at}, {action}{repeats})"));
    }
}

/// `signals` are what the rule read, which the script prints.
pub fn reproducer(
    finding: &Finding,
    chain: &Chain,
    signals: &[String],
    recording: &Recording,
    scene: &Scene,
) -> anyhow::Result<String> {
    let Scene { profile, robot, registry } = *scene;
    let fixed = |list| profile.steps(list, robot, registry).collect::<Result<Case, _>>();
    let (prelude, reset) = (fixed(Fixed::Prelude)?, profile.reset(robot, registry)?);
    let mut writer = Writer {
        robot,
        python: Python::default(),
        kinds: BTreeSet::new(),
        lines: Vec::new(),
        now_ns: 0,
    };
    let background = fixed(Fixed::Background)?;
    writer.now_ns = if background.steps.is_empty() { 0 } else { REST_NS };
    let managed =
        robot.nodes.iter().filter(|(_, facts)| facts.state != 0 && !profile.target.is_real());
    let woken = managed.map(|(node, facts)| lifecycle::step(node, facts.state, robot, registry));
    let woken: Case = woken.collect::<Result<_, _>>()?;
    writer.add("Managed nodes are brought up.", &woken);
    if profile.target.reset.is_some() {
        writer.add("The profile's reset.", &reset);
    }
    writer.repeat_reset(profile, &reset);
    writer.add("The profile's prelude.", &prelude);
    for case in &chain.history {
        writer.add("An earlier case, which leaves state behind.", case);
        let set = case.steps.iter().filter_map(|step| {
            Some(Step::once(
                step.port.clone(),
                robot.parameters.get(&step.port.name)?.value.clone(),
            ))
        });
        writer.add(
            "The robot is put back.",
            &set.chain(woken.steps.clone()).chain(reset.steps.clone()).collect(),
        );
        writer.repeat_reset(profile, &reset);
        writer.add("The profile's prelude.", &prelude);
    }
    let start_ns = writer.now_ns;
    writer.add("The case.", &chain.case);
    let end_ns =
        writer.now_ns.max(start_ns + recording.length_ns + REST_NS) + chain.watch_ns.min(REST_NS);
    let end_ns = end_ns + REST_NS - end_ns % REST_NS;
    writer.now_ns = 0;
    writer
        .lines
        .extend((!background.steps.is_empty()).then(|| "# The profile's background.".to_owned()));
    for step in &background.steps {
        writer.put(step, end_ns.checked_div(step.period_ns).unwrap_or(1));
    }

    let stop = Vec::from_iter(fixed(Fixed::Stop)?.steps.iter().map(|step| writer.action(step)));
    let watched =
        signals.iter().filter_map(|signal| watch(signal, recording, registry, &mut writer.python));
    let watched = watched.take(MOST_WATCHED).collect();
    let clock = profile.target.stepping().map(|(service, tick)| {
        let port = Port::find(StepKind::Call, &service, robot, registry)?;
        anyhow::Ok((text(&port.name), writer.python.class(port.interface_type()), seconds(tick.0)))
    });
    let own_time = profile.followed_clock(robot, registry)?.map(|(topic, stamp)| {
        let parts = stamp.0.iter().map(|(path, unit_ns)| format!("message.{path} * {unit_ns}"));
        (
            text(&topic.name),
            writer.python.class(&topic.type_name),
            Vec::from_iter(parts).join(" + "),
        )
    });
    let followed = robot.orphan_clock().filter(|_| !profile.target.is_real());
    followed.iter().for_each(|clock| drop(writer.python.class(&clock.type_name)));
    let script = Script {
        followed: followed.map(|clock| text(&clock.name)),
        clock: clock.transpose()?,
        own_time,
        answer: seconds(profile.timing().answer.map_or(ANSWER_NS, |answer| answer.0)),
        awaits_results: profile.timing().answer.is_some(),
        expected: text(finding.message.lines().next().unwrap_or_default()),
        command: text(
            &profile
                .target
                .command
                .as_ref()
                .map_or_else(|| profile.target.label(), |command| command.to_string()),
        ),
        confined: !profile.target.attach,
        end: seconds(end_ns),
        imports: writer.python.imports,
        kinds: writer.kinds,
        lines: writer.lines,
        watched,
        stop,
    };
    Ok(script.render()? + "\n")
}

/// The arguments of the script's `watch`, for as much of the field's path as has no array in it.
fn watch(
    signal: &str,
    recording: &Recording,
    registry: &Registry,
    python: &mut Python,
) -> Option<String> {
    let (topic, path) = signal.split_once('.')?;
    let channel = recording.channels.iter().find(|one| one.name == topic && !one.input)?;
    let ty = registry.get(&channel.type_name).ok().filter(|ty| ty.name.contains("/msg/"))?;
    let (mut owner, mut names) = (Some(&*ty), Vec::new());
    for hop in FieldPath::parse(&ty, path).ok()?.hops() {
        let Some(field) = owner.map(|owner| &owner.fields[hop.field]) else { break };
        names.push(&*field.name);
        owner = field.element.message().filter(|_| field.shape == Shape::Single);
    }
    Some(format!("{}, {}, {}", text(topic), python.class(&ty.name), text(&names.join("."))))
}
