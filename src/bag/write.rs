//! Saves a recording as a rosbag2 bag in MCAP storage, for `ros2 bag` and its viewers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use mcap::records::{MessageHeader, Metadata};
use serde_json::json;

use super::BagError;
use crate::message::{Definition, Registry, write_yaml};
use crate::trace::{Channel, Qos};

const STORAGE_FILE: &str = "bag_0.mcap";

/// Creates `folder` as a bag, replacing one that an earlier call left there.
/// The channels' times count from `start_ns`.
pub fn write_bag<'a>(
    folder: &Path,
    start_ns: i64,
    channels: impl IntoIterator<Item = &'a Channel>,
    registry: &Registry,
) -> Result<(), BagError> {
    let bag = Bag::gather(start_ns, channels, registry)?;
    let information = bag.information();
    let failed = |path: &Path, cause| BagError::Write { path: path.into(), cause };

    fs::create_dir_all(folder).map_err(|cause| failed(folder, cause))?;
    let storage = folder.join(STORAGE_FILE);
    bag.write_storage(&storage, write_yaml(&information)?)
        .map_err(|cause| failed(&storage, cause))?;
    // Last, because readers take this file to mean that the bag is whole.
    let metadata = folder.join("metadata.yaml");
    let text = write_yaml(&json!({ "rosbag2_bagfile_information": information }))?;
    fs::write(&metadata, text).map_err(|cause| failed(&metadata, cause))
}

struct Bag<'a> {
    topics: Vec<Topic<'a>>,
    /// In time order.
    samples: Vec<Sample<'a>>,
    start_ns: u64,
}

struct Topic<'a> {
    name: &'a str,
    type_name: String,
    definition: Definition,
    offered: BTreeSet<Qos>,
    count: usize,
}

struct Sample<'a> {
    topic: usize,
    time_ns: u64,
    cdr: &'a [u8],
}

impl<'a> Bag<'a> {
    fn gather(
        start_ns: i64,
        channels: impl IntoIterator<Item = &'a Channel>,
        registry: &Registry,
    ) -> Result<Self, BagError> {
        let log_time = |time_ns: i64| start_ns.saturating_add(time_ns).max(0) as u64;
        let (mut topics, mut samples) = (Vec::<Topic>::new(), Vec::new());
        for channel in channels {
            let unknown = |cause| BagError::Type { topic: channel.name.clone(), cause };
            let ty = registry.get(&channel.type_name).map_err(unknown)?;
            let same = |topic: &Topic| topic.name == channel.name && topic.type_name == ty.name;
            let topic = topics.iter().position(same).unwrap_or(topics.len());
            if topic == topics.len() {
                topics.push(Topic {
                    name: &channel.name,
                    type_name: ty.name.clone(),
                    definition: registry.definition(&ty.name).map_err(unknown)?,
                    offered: BTreeSet::new(),
                    count: 0,
                });
            }
            topics[topic].offered.insert(channel.qos);
            for (time_ns, cdr) in channel.samples() {
                topics[topic].count += 1;
                samples.push(Sample { topic, time_ns: log_time(time_ns), cdr });
            }
        }
        // Stable, so that samples of one instant keep their order.
        samples.sort_by_key(|sample| sample.time_ns);
        let start_ns = samples.first().map_or(log_time(0), |sample| sample.time_ns);
        Ok(Self { topics, samples, start_ns })
    }

    fn write_storage(&self, path: &Path, information: String) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(path)?);
        self.write_mcap(&mut file, information).map_err(io::Error::other)?;
        file.flush()
    }

    fn write_mcap(&self, file: &mut BufWriter<File>, information: String) -> mcap::McapResult<()> {
        let mut writer =
            mcap::WriteOptions::new().profile("ros2").compression(None).create(file)?;
        let mut channel_ids = Vec::new();
        for topic in &self.topics {
            let Definition { encoding, text } = &topic.definition;
            let schema = writer.add_schema(&topic.type_name, encoding, text.as_bytes())?;
            // JSON is YAML too.
            let qos = ("offered_qos_profiles".into(), topic.qos_profiles().to_string());
            let metadata = BTreeMap::from([qos]);
            channel_ids.push(writer.add_channel(schema, topic.name, "cdr", &metadata)?);
        }
        for sample in &self.samples {
            let header = MessageHeader {
                channel_id: channel_ids[sample.topic],
                sequence: 0,
                log_time: sample.time_ns,
                publish_time: sample.time_ns,
            };
            writer.write_to_known_channel(&header, sample.cdr)?;
        }
        // With this copy, the file is a bag even when it is passed around alone.
        let metadata = BTreeMap::from([("serialized_metadata".into(), information)]);
        writer.write_metadata(&Metadata { name: "rosbag2".into(), metadata })?;
        writer.finish().map(drop)
    }

    /// Version 9 of rosbag2's metadata, which is Jazzy's. Its reader requires every key.
    fn information(&self) -> serde_json::Value {
        let end_ns = self.samples.last().map_or(self.start_ns, |sample| sample.time_ns);
        let starting_time = json!({ "nanoseconds_since_epoch": self.start_ns });
        let duration = json!({ "nanoseconds": end_ns - self.start_ns });
        let topics: Vec<_> = self.topics.iter().map(Topic::information).collect();
        json!({
            "version": 9,
            "storage_identifier": "mcap",
            "starting_time": starting_time,
            "duration": duration,
            "message_count": self.samples.len(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [STORAGE_FILE],
            "files": [{
                "path": STORAGE_FILE,
                "starting_time": starting_time,
                "duration": duration,
                "message_count": self.samples.len(),
            }],
            "custom_data": {},
            "ros_distro": "jazzy",
        })
    }
}

impl Topic<'_> {
    fn information(&self) -> serde_json::Value {
        json!({
            "topic_metadata": {
                "name": self.name,
                "type": self.type_name,
                "serialization_format": "cdr",
                "offered_qos_profiles": self.qos_profiles(),
                "type_description_hash": "",
            },
            "message_count": self.count,
        })
    }

    fn qos_profiles(&self) -> serde_json::Value {
        let forever = json!({ "sec": 9_223_372_036_u64, "nsec": 854_775_807 });
        let profile = |qos: &Qos| {
            json!({
                "history": "keep_last",
                "depth": 10,
                "reliability": if qos.reliable { "reliable" } else { "best_effort" },
                "durability": if qos.transient_local { "transient_local" } else { "volatile" },
                "deadline": forever,
                "lifespan": forever,
                "liveliness": "automatic",
                "liveliness_lease_duration": forever,
                "avoid_ros_namespace_conventions": false,
            })
        };
        self.offered.iter().map(profile).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::{MessageType, read_yaml};

    fn registry(prefix: &Path) -> Registry {
        let folder = prefix.join("share/lab/msg");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Level.msg"), "Percent level").unwrap();
        fs::write(folder.join("Percent.msg"), "uint8 value").unwrap();
        Registry::new(vec![prefix.into()])
    }

    fn channel(name: &str, reliable: bool, times_ns: &[i64]) -> Channel {
        let mut channel = Channel {
            name: name.into(),
            type_name: "lab/msg/Level".into(),
            qos: Qos { reliable, transient_local: false },
            ..Channel::default()
        };
        times_ns.iter().for_each(|&time_ns| channel.push(time_ns, &[0, 1, 0, 0, time_ns as u8]));
        channel
    }

    fn saved(channels: Vec<Channel>) -> Result<(Vec<u8>, serde_json::Value), BagError> {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("finding/bag");
        write_bag(&folder, 1000, &channels, &registry(scratch.path()))?;
        let text = fs::read_to_string(folder.join("metadata.yaml")).unwrap();
        let information = &read_yaml::<serde_json::Value>(&text)?["rosbag2_bagfile_information"];
        Ok((fs::read(folder.join(STORAGE_FILE)).unwrap(), information.clone()))
    }

    #[test]
    fn messages_are_in_time_order_and_carry_their_definition() {
        let (mcap, _) =
            saved(vec![channel("/a", true, &[1, 9]), channel("/b", true, &[5])]).unwrap();
        let messages: Vec<_> = mcap::MessageStream::new(&mcap).unwrap().flatten().collect();
        let seen = messages.iter().map(|m| (m.channel.topic.as_str(), m.log_time, m.data[4]));
        assert_eq!(Vec::from_iter(seen), [("/a", 1001, 1), ("/b", 1005, 5), ("/a", 1009, 9)]);
        let schema = messages[0].channel.schema.as_ref().unwrap();
        MessageType::parse(&schema.name, str::from_utf8(&schema.data).unwrap()).unwrap();
    }

    #[test]
    fn channels_of_one_name_become_one_topic_with_both_offers() {
        let (_, bag) = saved(vec![channel("/a", true, &[2]), channel("/a", false, &[7])]).unwrap();
        assert_eq!(bag["duration"]["nanoseconds"], 5);
        let [topic] = &bag["topics_with_message_count"].as_array().unwrap()[..] else {
            panic!("not one topic: {bag}");
        };
        assert_eq!(topic["message_count"], 2);
        let offers = &topic["topic_metadata"]["offered_qos_profiles"];
        assert_eq!(offers[0]["reliability"], "best_effort");
        assert_eq!(offers[1]["reliability"], "reliable");
    }

    #[test]
    fn a_robot_that_said_nothing_still_gets_a_bag() {
        let (mcap, bag) = saved(vec![channel("/a", true, &[])]).unwrap();
        assert_eq!(mcap::MessageStream::new(&mcap).unwrap().count(), 0);
        assert_eq!(bag["starting_time"]["nanoseconds_since_epoch"], 1000);
    }

    #[test]
    fn a_type_that_is_not_installed_is_reported_with_its_topic() {
        let stranger = Channel { type_name: "other/msg/Level".into(), ..channel("/a", true, &[]) };
        let error = saved(vec![stranger]).unwrap_err().to_string();
        assert!(error.contains("/a") && error.contains("source the workspace"), "{error}");
    }
}
