//! Inputs that a fuzzer should leave alone unless it is told otherwise: by their name or type they
//! reach beyond the robot, to files, code or the machine itself.

use heck::ToSnakeCase;

use super::{Interface, InterfaceKind, split_parameter};
use crate::case::parameter;
use crate::message::{Element, MessageType, Value};

const FILES: &str = "may read or write files";
const CODE: &str = "may load code";
const SHUTDOWN: &str = "may shut something down";

/// Words of an input's name or type.
const VERBS: [(&str, &[&str]); 3] = [
    (
        FILES,
        &[
            "save",
            "dump",
            "write",
            "store",
            "export",
            "serialize",
            "deserialize",
            "record",
            "recording",
            "snapshot",
            "upload",
            "download",
            "flash",
        ],
    ),
    (
        CODE,
        &[
            "load", "unload", "reload", "import", "install", "exec", "eval", "shell", "script",
            "plugin", "launch",
        ],
    ),
    (
        SHUTDOWN,
        &[
            "shutdown",
            "shut_down",
            "poweroff",
            "power_off",
            "reboot",
            "restart",
            "exit",
            "quit",
            "terminate",
            "kill",
            "manage_nodes",
            "set_simulation_state",
        ],
    ),
];

/// Words of a text field's or a text parameter's name.
const NOUNS: [(&str, &[&str]); 2] = [
    (
        FILES,
        &[
            "file",
            "files",
            "filename",
            "filepath",
            "path",
            "paths",
            "dir",
            "directory",
            "folder",
            "url",
            "uri",
            "device",
            "port",
            "host",
            "hostname",
            "address",
            "ip",
        ],
    ),
    (CODE, &["plugin", "plugins", "library", "libraries", "script", "executable"]),
];

fn find(table: &[(&'static str, &[&str])], name: &str) -> Option<&'static str> {
    let words = format!("_{}_", name.to_snake_case());
    let has = |word: &&str| words.contains(&format!("_{word}_"));
    table.iter().find(|(_, list)| list.iter().any(has)).map(|(reason, _)| *reason)
}

/// Why the input is left out, if it is. `ty` is what it takes, and `value` a parameter's value.
pub fn hazard(input: &Interface, ty: &MessageType, value: Option<&Value>) -> Option<&'static str> {
    // A namespace or a package may be called anything.
    let last = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    match input.kind {
        InterfaceKind::Parameter => {
            let name = split_parameter(&input.name).1;
            match value.and_then(parameter::field)? {
                "string_value" | "string_array_value" => find(&NOUNS, name).or(find(&VERBS, name)),
                "bool_value" => find(&VERBS, name),
                _ => None,
            }
        }
        InterfaceKind::Lifecycle | InterfaceKind::Relay | InterfaceKind::Process => None,
        // A load cell or a write head's position is a measurement, not an order.
        InterfaceKind::Subscription if only_floats(ty) => None,
        _ => find(&VERBS, &last(&input.name))
            .or(find(&VERBS, &last(&input.type_name)))
            .or(in_text_fields(ty)),
    }
}

fn only_floats(ty: &MessageType) -> bool {
    !ty.fields.is_empty()
        && ty.fields.iter().all(|field| match &field.element {
            Element::Primitive(primitive) => primitive.is_float(),
            Element::Text { .. } => false,
            Element::Message(inner) => inner.name == "std_msgs/msg/Header" || only_floats(inner),
        })
}

fn in_text_fields(ty: &MessageType) -> Option<&'static str> {
    ty.fields.iter().find_map(|field| match &field.element {
        Element::Text { .. } => find(&NOUNS, &field.name),
        Element::Message(inner) if inner.name == "std_msgs/msg/String" => find(&NOUNS, &field.name),
        Element::Message(inner) => in_text_fields(inner),
        Element::Primitive(_) => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use InterfaceKind::{Service, Subscription};

    #[test]
    fn files_code_and_shutdown_are_hazards_and_driving_is_not() {
        for (kind, name, type_name, fields, expected) in [
            (Service, "/map_saver/save_map", "lab/srv/Do", "", Some(FILES)),
            (Service, "/container/add", "composition_interfaces/srv/LoadNode", "", Some(CODE)),
            (Service, "/map", "lab/srv/Do", "string map_url", Some(FILES)),
            (Subscription, "/powerOff", "std_msgs/msg/Bool", "bool data", Some(SHUTDOWN)),
            (Subscription, "/load", "std_msgs/msg/Float64", "float64 data", None),
            (Service, "/launch/set_payload", "lab/srv/Do", "string name", None),
            (Service, "/execute_trajectory", "lab/srv/Do", "float64[] path", None),
        ] {
            let ty = MessageType::parse("lab/msg/Request", fields).unwrap();
            assert_eq!(
                hazard(&Interface::new(kind, "/base", name, type_name), &ty, None),
                expected,
                "{name}"
            );
        }
    }
}
