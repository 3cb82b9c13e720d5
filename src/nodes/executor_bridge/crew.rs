//! The bridge's workers: when each runs, and what becomes of one that fails.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use robofuzz_msgs::msg;

use crate::case::Order;
use crate::nodes::wire;
use crate::play::{Announce, Duty, PlayError, Queue, Stage, Twins, Worker};
use crate::ros::Outlet;
use crate::target::Load;
use crate::terminal::complain;
use crate::trace::AT_REST;

/// Short, since background traffic is sent between looks at the queue.
const IDLE_TURN: Duration = Duration::from_millis(4);
/// A bench that has had no trial for this long ends its robot.
const BENCH_REST: Duration = Duration::from_secs(5);
/// With less than this left over, another worker would only take from the rest.
const LEAST_IDLE_CORES: f64 = 0.4;

type Job = (msg::Case, Order);

pub struct Crew<'a> {
    pub stage: &'a Stage<'a>,
    announce: Announce<'a>,
    pub queue: Queue<Job>,
    traces: Outlet<msg::Trace>,
    /// How many workers are to explore, and how many do. One that fails to start stops the growth.
    wanted: AtomicUsize,
    working: AtomicUsize,
    /// The first robot has started, so others may; and it has been watched at rest, so they may play.
    started: AtomicBool,
    rested: AtomicBool,
    pub explored: AtomicBool,
    /// This bridge's id if it is a guest, and otherwise 0.
    pub guest: u32,
}

impl<'a> Crew<'a> {
    pub fn new(
        stage: &'a Stage,
        announce: Announce<'a>,
        traces: Outlet<msg::Trace>,
        guest: u32,
        workers: usize,
        benches: usize,
    ) -> Self {
        let copies = (workers + benches.min(1)) * stage.sides().count();
        stage.sides().for_each(|side| side.copies.store(copies, Ordering::Relaxed));
        let (wanted, (working, explored)) = (workers.into(), Default::default());
        Self {
            stage,
            announce,
            queue: Queue::new(benches),
            traces,
            wanted,
            working,
            started: (guest != 0).into(),
            rested: (guest != 0).into(),
            explored,
            guest,
        }
    }

    pub fn working(&self) -> usize {
        self.working.load(Ordering::Relaxed)
    }

    /// Wants one more worker, if cases are waiting and the machine has room.
    pub fn grow(&self, load: &mut Load, most: usize) {
        let wanted = self.wanted.load(Ordering::Relaxed);
        if wanted == most || self.working() < wanted {
            return load.forget();
        }
        if load.idle_cores().is_some_and(|idle| idle >= LEAST_IDLE_CORES)
            && self.queue.has_cases()
            && self.stage.has_room_for_a_copy()
        {
            self.stage.copies.fetch_add(self.stage.sides().count(), Ordering::Relaxed);
            self.wanted.store(wanted + 1, Ordering::Relaxed);
        }
    }

    /// Starts a copy of the robot, with its twins, and calls `work` once it is ready.
    fn with_copy(
        &self,
        index: u32,
        duty: Duty,
        work: impl FnOnce(&mut Worker, &mut Twins) -> Result<(), PlayError>,
    ) -> Result<(), PlayError> {
        std::thread::scope(|scope| {
            let mut twins = Twins::start(scope, self.stage, index, duty, self.announce);
            let worked = Worker::new(self.stage, index, duty, self.announce)
                .and_then(|mut worker| worker.start().and_then(|()| work(&mut worker, &mut twins)));
            // Twins that are still waiting to be described would otherwise wait for ever.
            (duty == Duty::First).then(|| self.stage.close());
            worked.map_err(|error| {
                if matches!(error, PlayError::Stopped) { twins.failure() } else { error }
            })
        })
    }

    pub fn first(&self, campaign: String) -> Result<(), PlayError> {
        self.with_copy(0, Duty::First, |worker, twins| {
            self.started.store(true, Ordering::Relaxed);
            let at_rest =
                msg::Case { campaign, id: AT_REST, at_rest: true, ..msg::Case::default() };
            self.play(worker, twins, (at_rest, Order { at_rest: true, ..Order::default() }))?;
            // The oracles must know what is wrong at rest before they see any case.
            self.rested.store(true, Ordering::Release);
            self.working.fetch_add(1, Ordering::Relaxed);
            self.work(worker, twins, Duty::First, |_| true)
        })
    }

    /// One whose robot does not start, or no longer does, leaves its work to the others.
    pub fn further(&self, index: usize, duty: Duty) -> Result<(), PlayError> {
        let is_bench = duty == Duty::Bench;
        let is_exploring = || !self.explored.load(Ordering::Relaxed);
        let is_needed = || {
            if is_bench {
                self.queue.has_trials()
            } else {
                is_exploring() && index < self.wanted.load(Ordering::Relaxed)
            }
        };
        loop {
            while !self.started.load(Ordering::Relaxed) || !is_needed() {
                self.stage.pause()?;
            }
            let worked = self.with_copy(self.guest + index as u32, duty, |worker, twins| {
                while !self.rested.load(Ordering::Acquire) {
                    worker.idle().and_then(|()| self.stage.pause())?;
                }
                self.working.fetch_add(usize::from(!is_bench), Ordering::Relaxed);
                self.work(worker, twins, duty, |idle| {
                    if is_bench { idle < BENCH_REST } else { is_exploring() }
                })
            });
            match worked {
                Err(error) if index > 0 && error.is_one_copys() => {
                    complain(format_args!(
                        "going on with one copy of the robot less, since {error}"
                    ));
                    is_bench.then(|| self.queue.retire_bench());
                    return Ok(());
                }
                worked => worked?,
            }
        }
    }

    /// For as long as it `stays`, which is told how long the worker has been idle.
    fn work(
        &self,
        worker: &mut Worker,
        twins: &mut Twins,
        duty: Duty,
        stays: impl Fn(Duration) -> bool,
    ) -> Result<(), PlayError> {
        let mut last_job = Instant::now();
        while stays(last_job.elapsed()) {
            match self.queue.take(duty, IDLE_TURN) {
                Some(job) => {
                    self.play(worker, twins, job)?;
                    last_job = Instant::now();
                }
                None => worker.idle()?,
            }
        }
        Ok(())
    }

    fn play(
        &self,
        worker: &mut Worker,
        twins: &mut Twins,
        (message, order): Job,
    ) -> Result<(), PlayError> {
        let is_trial = message.id >= msg::Case::FIRST_TRIAL;
        let mut undelivered = Some(message);
        let outcome = worker.play(&order, is_trial, twins, |played| {
            let message = undelivered.take().unwrap_or_default();
            let lists = message.history.into_iter().map(|list| list.steps).chain([message.steps]);
            let mut lists = lists.chain(message.after.into_iter().map(|list| list.steps));
            let mut steps = lists.nth(played.list).unwrap_or_default();
            steps.truncate(played.steps);
            Ok(self.traces.send(msg::Trace {
                campaign: message.campaign,
                case_id: message.id,
                at_rest: message.at_rest,
                oracles: played.audience.oracles.clone(),
                steps,
                recordings: [(String::new(), played.recording)]
                    .into_iter()
                    .chain(played.twins)
                    .map(|(twin, recording)| wire::from_recording(twin, recording))
                    .collect(),
            })?)
        });
        undelivered
            .into_iter()
            .for_each(|message| self.queue.push((message, order.clone()), is_trial));
        outcome.map_err(|error| match error {
            PlayError::Halted(why) => {
                PlayError::Halted(format!("{why}, when the case was to {}", order.chain.sentence()))
            }
            error => error,
        })
    }
}
