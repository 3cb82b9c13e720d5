//! Streams the messages of a bag of any form and size.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use zstd::zstd_safe::{DCtx, ResetDirective};

use super::files::{Storage, StorageFile, locate};
use super::{BagError, RECORD_BYTES, Topic, ZSTD_MAGIC, mcap_file, sqlite_file};

/// A bag whose topics are known, and whose messages are still on disk.
#[derive(Debug)]
pub struct Bag {
    topics: Vec<Topic>,
    parts: Vec<Part>,
    span: Span,
}

#[derive(Debug, Clone, Copy)]
pub struct Message<'a> {
    /// A place in [`Bag::topics`].
    pub topic: usize,
    /// When it was recorded, from the bag's first message.
    pub time_ns: i64,
    pub data: &'a [u8],
}

#[derive(Debug)]
struct Part {
    file: StorageFile,
    /// From the file's own ids to places in the bag's topics.
    places: BTreeMap<i64, usize>,
    count: Option<u64>,
}

/// What one file says of itself.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub topics: BTreeMap<i64, Topic>,
    pub span: Span,
    /// Of its messages, if it states that.
    pub count: Option<u64>,
}

/// The first and the last time, on the recorder's clock.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Span(Option<(i64, i64)>);

impl Span {
    pub fn cover(&mut self, time_ns: i64) {
        let (first, last) = self.0.unwrap_or((time_ns, time_ns));
        self.0 = Some((first.min(time_ns), last.max(time_ns)));
    }

    fn since_start(self, time_ns: i64) -> Option<i64> {
        let (first, last) = self.0?;
        (first..=last).contains(&time_ns).then(|| time_ns.checked_sub(first))?
    }
}

/// Takes a message as it is stored: its topic's id in the file, its time and its bytes.
pub(super) type Stored<'a> = &'a mut dyn FnMut(i64, i64, &[u8]) -> ControlFlow<()>;

impl Bag {
    /// Opens a bag's folder, its `metadata.yaml`, or one storage file.
    pub fn open(path: &Path) -> Result<Self, BagError> {
        let mut bag = Self { topics: Vec::new(), parts: Vec::new(), span: Span::default() };
        for path in locate(path)? {
            let file = StorageFile::open(path)?;
            let survey = match file.storage {
                Storage::Mcap => mcap_file::survey(&file)?,
                Storage::Sqlite => sqlite_file::survey(&file)?,
            };
            if let Some((first, last)) = survey.span.0 {
                bag.span.cover(first);
                bag.span.cover(last);
            }
            let topics = survey.topics.into_iter();
            let places = topics.map(|(id, topic)| (id, bag.place(topic))).collect();
            bag.parts.push(Part { file, places, count: survey.count });
        }
        Ok(bag)
    }

    fn place(&mut self, topic: Topic) -> usize {
        let known = self.topics.iter().position(|known| known.is_same(&topic));
        known.unwrap_or_else(|| {
            self.topics.push(topic);
            self.topics.len() - 1
        })
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// Of its first message, on the recorder's clock.
    pub fn start_ns(&self) -> i64 {
        self.span.0.unwrap_or_default().0
    }

    /// From the first message to the last.
    pub fn length_ns(&self) -> i64 {
        let (first, last) = self.span.0.unwrap_or_default();
        last.saturating_sub(first)
    }

    /// Visits the messages of the `wanted` topics as they are stored, until `visit` breaks.
    pub fn scan(
        &self,
        wanted: &[bool],
        visit: &mut dyn FnMut(Message) -> ControlFlow<()>,
    ) -> Result<(), BagError> {
        let mut unpacker = Unpacker::default();
        for part in &self.parts {
            let (mut fault, mut stopped) = (None, false);
            let mut deliver = |id, time_ns, data: &[u8]| {
                let topic = *part.places.get(&id).ok_or("a message has no topic")?;
                let time_ns = self.span.since_start(time_ns);
                let time_ns = time_ns.ok_or("a message lies outside the bag's time")?;
                if wanted[topic] {
                    let data = unpacker.plain(data);
                    let data = data.map_err(|_| "a compressed message cannot be unpacked")?;
                    stopped = visit(Message { topic, time_ns, data }).is_break();
                }
                Ok::<_, &str>(stopped)
            };
            let stored: Stored = &mut |id, time_ns, data| match deliver(id, time_ns, data) {
                Ok(false) => ControlFlow::Continue(()),
                ending => {
                    fault = ending.err();
                    ControlFlow::Break(())
                }
            };
            match part.file.storage {
                Storage::Mcap => mcap_file::scan(&part.file, part.count, stored)?,
                Storage::Sqlite => sqlite_file::scan(&part.file, stored)?,
            }
            if let Some(fault) = fault {
                return Err(BagError::damaged(&part.file.path, fault));
            } else if stopped {
                break;
            }
        }
        Ok(())
    }
}

/// Undoes rosbag2's compression of single messages.
#[derive(Default)]
struct Unpacker {
    context: DCtx<'static>,
    buffer: Vec<u8>,
}

impl Unpacker {
    /// CDR starts with a zero, so a message shows by itself whether it is compressed. A bare file
    /// has no metadata to say so.
    fn plain<'a>(&'a mut self, data: &'a [u8]) -> io::Result<&'a [u8]> {
        if !data.starts_with(&ZSTD_MAGIC) {
            return Ok(data);
        }
        self.buffer.clear();
        let reset = self.context.reset(ResetDirective::SessionOnly);
        reset.map_err(|_| io::ErrorKind::InvalidData)?;
        let decoder = zstd::Decoder::with_context(data, &mut self.context);
        let mut bounded = decoder.take(RECORD_BYTES as u64);
        match bounded.read_to_end(&mut self.buffer)? {
            RECORD_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            _ => Ok(&self.buffer),
        }
    }
}
