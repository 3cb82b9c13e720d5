//! The checks at work on one recording: takes each message to the watches on its topic.

use indexmap::IndexMap;

use super::examiner::Examiner;
use super::excuse::{Cause, Excuses};
use super::finite::{Float, floats};
use super::site::{Site, places};
use super::tally::Tally;
use super::{Method, Sample, Topic, Watch, finite, motion, stamps};
use crate::message::{MessageType, Value, decode};
use crate::trace::Channel;

/// Topics may come in any order, or mixed, so long as each is in order of time.
pub struct Examination {
    examiner: Examiner,
    /// The robot's channels, then the case's, by name.
    stations: [IndexMap<String, Station>; 2],
    excuses: Excuses,
    missed: Option<String>,
}

/// Everything that reads one channel.
struct Station {
    /// Whether the robot published this, and `finite` is on.
    counts_as_output: bool,
    /// Each with whether it offended at rest.
    floats: Vec<(Float, bool)>,
    posts: Vec<Post>,
    cause: Option<Cause>,
    /// The leading fields of the type, if nothing reads the rest.
    head: Option<MessageType>,
}

struct Post {
    check: &'static str,
    site: Site,
    watch: Box<dyn Watch>,
    passed_over: bool,
}

/// What an examination found.
pub struct Notes {
    /// Each after its check's name and its topic, in order of topic.
    pub tallies: Vec<(&'static str, String, Tally)>,
    pub excuses: Excuses,
    pub missed: Option<String>,
    pub saw_output: bool,
}

impl Examination {
    pub(super) fn new(examiner: Examiner, start_ns: i64) -> Self {
        let excuses = Excuses::since(start_ns);
        Self { examiner, stations: Default::default(), excuses, missed: None }
    }

    /// Whether any check needs this channel. It studies the type, so ask once for each channel.
    pub fn reads(&self, channel: &Channel, ty: &MessageType) -> bool {
        let station = Station::new(&self.examiner, channel, ty);
        station.counts_as_output || !station.posts.is_empty() || station.cause.is_some()
    }

    /// Takes what the checks need straight from a message's bytes, when that is only its start,
    /// as with an image. If this is false, the message must still be decoded and observed.
    pub fn skim(&mut self, channel: &Channel, ty: &MessageType, time_ns: i64, cdr: &[u8]) -> bool {
        let (station, excuses) = self.station(channel, ty);
        let head = station.head.as_ref().or(channel.input.then_some(ty));
        let Some(Ok(head)) = head.map(|head| decode(head, cdr)) else {
            // An input that does not decode casts no doubt on the robot.
            return channel.input;
        };
        station.observe(time_ns, &head, excuses);
        true
    }

    pub fn observe(&mut self, sample: &Sample) {
        let (station, excuses) = self.station(sample.channel, sample.ty);
        station.observe(sample.time_ns, sample.message, excuses);
    }

    /// Learns that one of the robot's messages could not be decoded.
    pub fn miss(&mut self, reason: &str) {
        self.missed.get_or_insert_with(|| reason.to_owned());
    }

    fn station(&mut self, channel: &Channel, ty: &MessageType) -> (&mut Station, &mut Excuses) {
        let stations = &mut self.stations[usize::from(channel.input)];
        let index = stations.get_index_of(&channel.name).unwrap_or_else(|| {
            let station = Station::new(&self.examiner, channel, ty);
            stations.insert_full(channel.name.clone(), station).0
        });
        (&mut stations[index], &mut self.excuses)
    }

    pub(super) fn finish(self) -> Notes {
        let mut stations = Vec::from_iter(self.stations.into_iter().flatten());
        stations.sort_by(|(a, _), (b, _)| a.cmp(b));
        let saw_output = stations.iter().any(|(_, station)| station.counts_as_output);
        let mut tallies = Vec::new();
        for (topic, station) in stations {
            let floats = station.floats.into_iter();
            tallies.extend(floats.map(|(float, _)| (finite::NAME, topic.clone(), float.tally)));
            for post in station.posts {
                let mut own = post.watch.tallies();
                if post.passed_over {
                    let mut whole = Tally::new(post.site.path);
                    whole.pass_over();
                    own.push(whole);
                }
                tallies.extend(own.into_iter().map(|tally| (post.check, topic.clone(), tally)));
            }
        }
        Notes { tallies, excuses: self.excuses, missed: self.missed, saw_output }
    }
}

impl Station {
    fn new(examiner: &Examiner, channel: &Channel, ty: &MessageType) -> Self {
        let topic = Topic { channel, ty, places: places(ty), limits: &examiner.limits };
        // Parameter events only repeat what the case set.
        let is_output = !channel.input
            && !topic.is_settings()
            && channel.name.rsplit('/').next() != Some("parameter_events");
        let (mut posts, mut counts_as_output) = (Vec::new(), false);
        for check in &examiner.checks {
            match check.method {
                Method::Finite => counts_as_output = is_output,
                Method::Messages(watches) if is_output || topic.is_settings() => {
                    posts.extend(watches(&topic).into_iter().map(|(site, watch)| Post {
                        check: check.name,
                        site,
                        watch,
                        passed_over: false,
                    }));
                }
                _ => {}
            }
        }
        let floats = floats(&topic).filter(|_| counts_as_output || is_output && !posts.is_empty());
        let floats = Vec::from_iter(floats.map(|float| {
            let is_known = examiner.knows(finite::NAME, &channel.name, &float.tally.field);
            (float, is_known)
        }));
        let can_excuse = |name| matches!(name, motion::NAME | stamps::NAME);
        let cause = Cause::new(&topic)
            .filter(|_| examiner.checks.iter().any(|check| can_excuse(check.name)));

        let sites = (floats.iter().map(|(float, _)| &float.site))
            .chain(posts.iter().map(|post| &post.site));
        let reach =
            sites.map(Site::reach).chain(cause.as_ref().map(Cause::reach)).max().unwrap_or(0);
        let head = (reach < ty.fields.len()).then(|| MessageType {
            name: ty.name.clone(),
            fields: ty.fields[..reach].to_vec(),
            constants: Vec::new(),
        });
        Self { counts_as_output, floats, posts, cause, head }
    }

    fn observe(&mut self, time_ns: i64, message: &Value, excuses: &mut Excuses) {
        if let Some(cause) = &mut self.cause {
            cause.observe(time_ns, message, excuses);
        }
        // One NaN makes nonsense of a whole message, and is one bug. A field that was so even at
        // rest must not hide the others.
        let mut is_sound = true;
        for (float, is_known) in &mut self.floats {
            is_sound &= float.observe(time_ns, message) || *is_known;
        }
        for post in &mut self.posts {
            if is_sound {
                (post.site).each(message, &mut |value| post.watch.observe(time_ns, value));
            } else {
                post.passed_over = true;
                post.watch.interrupt();
            }
        }
    }
}
