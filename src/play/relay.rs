//! Carries the topics that have faults to the robot's remapped subscriptions. It has a thread of its
//! own, so that a message never waits for whatever else the bridge is doing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::PlayError;
use super::player::TURN;
use crate::fault::Line;
use crate::interface::{Description, Interface, InterfaceKind};
use crate::message::Registry;
use crate::ros::{Node, Publisher, Subscription};
use crate::trace::FAULTY;

const DEPTH: usize = 500;
/// A node that subscribes late gets this many of a latched topic's messages.
const LATCHED_DEPTH: usize = 16;
/// How late a message may be that a fault has held back.
const DISTURBED_TURN: Duration = Duration::from_millis(1);

#[derive(Default)]
struct Shared {
    /// By topic, once a node of the robot has subscribed to it.
    lines: Mutex<BTreeMap<String, Line>>,
    closed: AtomicBool,
}

pub struct Relay {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<(), PlayError>>>,
}

impl Relay {
    pub fn start(domain: u32, topics: Vec<String>) -> Self {
        let shared = Arc::new(Shared::default());
        let own = Arc::clone(&shared);
        Self { shared, thread: Some(std::thread::spawn(move || own.carry(domain, topics))) }
    }

    pub fn with(&self, topic: &str, act: impl FnOnce(&mut Line)) {
        self.shared.lines().get_mut(topic).map(act);
    }

    /// Returns the topic of each fault that was in vain.
    pub fn clear(&self) -> Vec<String> {
        let mut lines = self.shared.lines();
        lines.iter_mut().flat_map(|(topic, line)| vec![topic.clone(); line.clear()]).collect()
    }

    /// Fails if it has stopped carrying.
    pub fn check(&mut self) -> Result<(), PlayError> {
        let ended = self.thread.take_if(|thread| thread.is_finished());
        ended.map_or(Ok(()), |thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl Drop for Relay {
    /// Waits, so that it has left the domain before the next robot comes.
    fn drop(&mut self) {
        self.shared.closed.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn lines(&self) -> MutexGuard<'_, BTreeMap<String, Line>> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn carry(&self, domain: u32, mut awaited: Vec<String>) -> Result<(), PlayError> {
        let (node, registry) = (Node::hidden("relay", domain)?, Registry::from_env());
        let (mut ends, mut next_look) = (Vec::new(), Instant::now());
        while !self.closed.load(Ordering::Relaxed) {
            if !awaited.is_empty() && Instant::now() >= next_look {
                let interfaces = node.interfaces()?.into_iter().filter(|one| !one.is_ours());
                let mut robot =
                    Description { interfaces: interfaces.collect(), ..Description::default() };
                robot.add_faults(&awaited, &[]);
                for topic in robot.merged(InterfaceKind::Relay) {
                    awaited.retain(|name| *name != topic.name);
                    self.lines()
                        .insert(topic.name.clone(), Line::new(registry.get(&topic.type_name)?));
                    ends.push((connect(&node, &topic, &robot)?, topic.name));
                }
                next_look = Instant::now() + TURN;
            }
            let is_disturbed = self.lines().values().any(Line::is_disturbed);
            node.wait(if is_disturbed { DISTURBED_TURN } else { TURN })?;
            for ((from, to), topic) in &mut ends {
                let (cdr, mut sent) = (from.take()?.map(|sample| sample.cdr), Ok(()));
                if let Some(line) = self.lines().get_mut(topic) {
                    line.pass(cdr, Instant::now(), |cdr| {
                        if sent.is_ok() {
                            sent = to.publish(cdr);
                        }
                    });
                }
                sent?;
            }
        }
        Ok(())
    }
}

/// It asks of publishers only what all the robot's own subscriptions do, and so hears whatever they would.
fn connect(
    node: &Node,
    topic: &Interface,
    robot: &Description,
) -> Result<(Subscription, Publisher), PlayError> {
    let mut source = Interface {
        qos: topic.qos,
        ..Interface::new(InterfaceKind::Publication, "", &topic.name, &topic.type_name)
    };
    for end in robot.of_kind(InterfaceKind::Relay).filter(|end| end.name == topic.name) {
        source.qos.reliable &= end.qos.reliable;
        source.qos.transient_local &= end.qos.transient_local;
    }
    let publisher = node.publisher(
        FAULTY,
        topic,
        if topic.qos.transient_local { LATCHED_DEPTH } else { DEPTH },
    )?;
    Ok((node.subscription("", &source, DEPTH)?, publisher))
}
