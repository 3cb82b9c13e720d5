use super::{ROUTE, assert_says, parse, value};
use crate::message::{FieldPath, Hop, Value, nearest};

const SAMPLE: &str =
    "{data: [7, 8], armed: true, points: [{y: 1, positions: [2, 3]}, {y: 4, positions: [5]}]}";

fn path(text: &str) -> FieldPath {
    FieldPath::parse(&parse(ROUTE), text).unwrap()
}

#[test]
fn a_list_without_an_index_means_every_element() {
    let numbers = |text| {
        let mut out = Vec::new();
        path(text).numbers(&value(&parse(ROUTE), SAMPLE), &mut out);
        out
    };
    assert_eq!(numbers("points.positions"), [2.0, 3.0, 5.0]);
    assert_eq!(numbers("points.positions[1]"), [3.0]);
    assert_eq!(numbers("points[1]"), [4.0, 5.0]);
    assert_eq!(numbers("data"), [7.0, 8.0]);
    assert_eq!(numbers("armed"), [1.0]);
    assert!(numbers("points[2].y").is_empty() && numbers("frame").is_empty());
    assert!(!path("points.y").is_single() && !path("data").is_single());
}

#[test]
fn an_indexed_path_reaches_one_value() {
    let sample = value(&parse(ROUTE), SAMPLE);
    let deep = path("points[0].positions[1]");
    assert!(deep.is_single());
    assert_eq!(deep.hops()[1], Hop { field: 1, index: Some(1), from_end: false });
    assert_eq!(deep.get(&sample), Some(&Value::F64(3.0)));
    assert_eq!(path("data[1]").get(&sample), Some(&Value::Uint(8)));
    assert_eq!(path("data[-1]").get(&sample), Some(&Value::Uint(8)));
    assert_eq!(path("data[-3]").get(&sample), None);
    assert_eq!(path("data[2]").get(&sample), None);
    assert_eq!(path("points.y").get(&sample), None);
}

#[test]
fn a_wrong_path_says_what_to_write() {
    let refused = |text, words| assert_says(FieldPath::parse(&parse(ROUTE), text), words);
    refused("points.position", "did you mean `positions`?");
    refused("points.x", "its fields are y, positions");
    refused("speed[0]", "not an array");
    refused("speed.x", "has no fields");
    refused("pair[2]", "the last index of `pair` is 1");
    refused("pair[-3]", "the last index of `pair` is 1");
    refused("pair[x]", "write `pair[0]`");
    refused("", "its fields are");
}

#[test]
fn only_a_close_name_is_suggested() {
    let names = ["linear", "angular", "x"];
    assert_eq!(nearest("Linaer", names), Some("linear"));
    assert_eq!(nearest("ang", names), Some("angular"));
    assert_eq!(nearest("w", names), None);
    assert_eq!(nearest("speed", names), None);
}
