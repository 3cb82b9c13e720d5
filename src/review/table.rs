//! A profile's signals as a CSV file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Review, ReviewError};
use crate::message::nearest;
use crate::rule::{Row, RuleBook};

#[derive(Default, Serialize, Deserialize)]
struct Line {
    seconds: f64,
    /// Empty on a line that only says how long the recording lasted.
    signal: String,
    /// A number, or numbers between spaces and in brackets.
    value: String,
    stamp_ns: Option<i64>,
}

fn failure(path: &Path, problem: impl ToString) -> ReviewError {
    ReviewError::Table { path: path.to_owned(), problem: problem.to_string() }
}

/// Never over a file that is there.
pub fn write(path: &Path, rows: Vec<Row>, length_ns: i64) -> Result<(), ReviewError> {
    let lines = rows.into_iter().map(|Row { time_ns, signal, stamp_ns, values, is_array }| {
        let numbers = Vec::from_iter(values.iter().map(|value| format!("{value:?}"))).join(" ");
        let value = if is_array { format!("[{numbers}]") } else { numbers };
        Line { seconds: time_ns as f64 / 1e9, signal, value, stamp_ns }
    });
    let end = Line { seconds: length_ns as f64 / 1e9, ..Line::default() };
    let file = std::fs::File::create_new(path)
        .map_err(|error| failure(path, format!("--signals must name a new file: {error}")))?;
    let mut writer = csv::Writer::from_writer(file);
    let written = lines.chain([end]).try_for_each(|line| writer.serialize(line));
    written.and_then(|()| Ok(writer.flush()?)).map_err(|error| failure(path, error))
}

fn row(line: Line, book: &RuleBook) -> Result<Row, String> {
    let Line { seconds, signal, value, stamp_ns } = line;
    if !(0.0..1e9).contains(&seconds) {
        return Err(format!("{seconds} is no time since the start"));
    } else if !signal.is_empty() && !book.signal_names().any(|name| name == signal) {
        let hint =
            nearest(&signal, book.signal_names()).map(|near| format!("; did you mean `{near}`?"));
        return Err(format!("the profile has no signal `{signal}`{}", hint.unwrap_or_default()));
    }
    let listed = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let words = listed.map_or(vec![&*value], |list| {
        list.split([' ', ',']).filter(|word| !word.is_empty()).collect()
    });
    let numbers = words.iter().filter(|_| !signal.is_empty());
    let values = numbers.map(|word| word.parse().map_err(|_| format!("`{word}` is no number")));
    let (values, time_ns) = (values.collect::<Result<_, _>>()?, (seconds * 1e9).round() as i64);
    Ok(Row { time_ns, signal, stamp_ns, values, is_array: listed.is_some() })
}

fn read(book: &RuleBook, path: &Path) -> Result<Vec<Row>, Box<dyn std::error::Error>> {
    let mut reader =
        csv::ReaderBuilder::new().trim(csv::Trim::All).flexible(true).from_path(path)?;
    let columns: csv::StringRecord = reader.headers()?.iter().map(str::to_lowercase).collect();
    if !["seconds", "signal", "value"]
        .iter()
        .all(|name| columns.iter().any(|column| column == *name))
    {
        return Err(
            "the first line must name the columns seconds, signal and value, between commas".into(),
        );
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        let number = record.position().map_or(0, csv::Position::line);
        if record.len() > columns.len() {
            return Err(format!("line {number} has more cells than there are columns").into());
        } else if record.iter().any(|cell| !cell.is_empty()) {
            let row = row(record.deserialize(Some(&columns))?, book);
            rows.push(row.map_err(|problem| format!("line {number}: {problem}"))?);
        }
    }
    Ok(rows)
}

/// Rules on such a file. It has no messages, so no built-in check applies.
pub fn check_table(book: &RuleBook, path: &Path) -> Result<Review, ReviewError> {
    let mut rows = read(book, path).map_err(|error| failure(path, error))?;
    rows.sort_by_key(|row| row.time_ns);
    let length_ns = rows.last().map_or(0, |row| row.time_ns);
    let rulings = book.judge_rows(&rows, length_ns);
    let messages = rows.iter().filter(|row| !row.signal.is_empty()).count() as u64;
    Ok(Review { own_rules: rulings.len(), rulings, messages, seconds: length_ns as f64 / 1e9 })
}
