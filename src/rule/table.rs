//! Signals apart from the messages that they came in: to plot them, and to test rules on them.

use super::Ruling;
use super::book::RuleBook;
use super::ruling::decide;
use super::series::{Moment, Series};

/// One sample of one signal.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub time_ns: i64,
    pub signal: String,
    /// The message's own, where a rule takes the signal's rate.
    pub stamp_ns: Option<i64>,
    pub values: Vec<f64>,
    pub is_array: bool,
}

impl RuleBook {
    /// `series` are in the order of the book's signals, and the rows in order of time.
    pub(super) fn rows(&self, series: &[Series]) -> Vec<Row> {
        let rows = self.signals.iter().zip(series).flat_map(|(signal, series)| {
            series.rows().enumerate().map(|(index, (moment, values))| Row {
                time_ns: moment.time_ns,
                signal: signal.name.clone(),
                stamp_ns: series.stamps_ns.get(index).copied(),
                values: values.to_vec(),
                is_array: !series.single,
            })
        });
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_key(|row| row.time_ns);
        rows
    }

    pub fn signal_names(&self) -> impl Iterator<Item = &str> {
        self.signals.iter().map(|signal| &*signal.name)
    }

    /// A ruling for each rule, on rows in order of time.
    pub fn judge_rows(&self, rows: &[Row], length_ns: i64) -> Vec<Ruling> {
        let series = Vec::from_iter(self.signal_names().map(|name| {
            let own = || rows.iter().filter(|row| row.signal == name);
            let mut series = Series::new(own().all(|row| !row.is_array));
            for row in own() {
                let moment = Moment::after(series.moments.last().copied(), row.time_ns);
                series.push(moment, row.values.iter().copied());
                series.stamps_ns.push(row.stamp_ns.unwrap_or(0));
            }
            series
        }));
        let pairs = self.pairs.iter().map(|pair| pair.decide(&self.signals, &series, length_ns));
        self.rules.iter().map(|rule| decide(rule, self, &series, length_ns)).chain(pairs).collect()
    }
}
