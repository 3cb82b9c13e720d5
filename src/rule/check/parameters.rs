//! `parameters`: a value that was refused is not applied, and one that was accepted is in range.

use indexmap::IndexMap;

use super::site::{Site, number};
use super::tally::{Tally, show};
use super::{Topic, Watch, Watches};
use crate::interface::split_parameter;
use crate::message::Value;
use crate::rule::UNCHECKED_RANGES;

pub const NAME: &str = "parameters";

/// The client libraries take a float this close to an end of the range for that end.
const RELATIVE_TOLERANCE: f64 = 1e-6;

pub fn watches(topic: &Topic) -> Watches {
    let find = |name| Site::find(topic.ty, name).filter(|_| topic.is_settings());
    let watch = || {
        let watch: Box<dyn Watch> = Box::new(Settings {
            texts: [find("name")?, find("asked")?, find("before")?, find("after")?],
            accepted: find("accepted")?,
            numbers: find("numbers")?,
            range: find("range")?,
            tallies: IndexMap::new(),
        });
        Some((Site::default(), watch))
    };
    watch().into_iter().collect()
}

struct Settings {
    texts: [Site; 4],
    accepted: Site,
    numbers: Site,
    range: Site,
    /// By the parameter's name, and whether it was refused.
    tallies: IndexMap<(String, bool), Tally>,
}

impl Watch for Settings {
    fn observe(&mut self, time_ns: i64, setting: &Value) {
        let [name, asked, before, after] =
            self.texts.each_ref().map(|site| site.text(setting).trim());
        let is_refused = self.accepted.number(setting) == 0.0;
        // A node that ignores one range ignores them all.
        let subject = match is_refused {
            true => name.to_owned(),
            false => format!("{}{UNCHECKED_RANGES}", split_parameter(name).0),
        };
        let tally = self
            .tallies
            .entry((name.to_owned(), is_refused))
            .or_insert_with(|| Tally { subject, ..Tally::new(name) });
        let fault = if is_refused {
            // A change to some other value may be the node's own doing.
            let is_applied = after == asked && after != before && !before.is_empty();
            is_applied.then(|| format!("refused {asked}, yet changed to it from {before}"))
        } else if let [least, most] = self.range.members(setting) {
            let (least, most) = (number(least), number(most));
            let is_near = |x: f64, end: f64| {
                end.is_finite() && (x - end).abs() <= RELATIVE_TOLERANCE * end.abs()
            };
            let is_inside =
                |x| (least..=most).contains(&x) || is_near(x, least) || is_near(x, most);
            let is_kept = self.numbers.members(setting).iter().map(number).all(is_inside);
            let (least, most) = (show(least), show(most));
            (!is_kept).then(|| format!("accepted {after}, outside its range of {least} to {most},"))
        } else {
            None
        };
        match fault {
            Some(words) => tally.fail(time_ns, f64::NAN, || words),
            None => tally.pass(f64::NAN),
        }
    }

    fn tallies(self: Box<Self>) -> Vec<Tally> {
        self.tallies.into_values().collect()
    }
}
