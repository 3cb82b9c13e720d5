//! Who could set a finding off: through which interfaces, which nodes use those in normal work,
//! and whether ROS security keeps others from them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use super::Trigger;
use crate::case::{Chain, Port, StepKind};
use crate::interface::{Description, InterfaceKind, Standard, matches, split_parameter};
use crate::profile::Target;

const DEEPEST_ENCLAVE: usize = 16;

pub fn triggers(chain: &Chain, robot: &Description, target: &Target) -> Vec<Trigger> {
    let variable = |name: &str| {
        let own = target.env().find(|(known, _)| *known == name);
        own.map(|(_, value)| value).or_else(|| std::env::var(name).ok())
    };
    // A permissive robot runs unprotected wherever it finds no key.
    let enforced = variable("ROS_SECURITY_ENABLE").is_some_and(|value| value == "true")
        && variable("ROS_SECURITY_STRATEGY").is_some_and(|value| value == "Enforce");
    let keystore = variable("ROS_SECURITY_KEYSTORE").filter(|_| enforced).map(PathBuf::from);
    let mut triggers = Vec::new();
    for port in chain.steps().map(|step| &step.port) {
        let (kind, name) = entrance(port);
        let users = robot.of_kind(kind).filter(|end| end.name == name && !end.node.is_empty());
        let topic = if kind == InterfaceKind::Client {
            format!("rq{name}Request")
        } else {
            format!("rt{name}")
        };
        let trigger = Trigger {
            kind: port.kind.key().to_owned(),
            name: port.name.clone(),
            used_by: BTreeSet::from_iter(users.map(|end| end.node.clone())).into_iter().collect(),
            restricted_to: keystore
                .as_ref()
                .and_then(|keystore| enclaves(&keystore.join("enclaves"), &topic)),
        };
        if !triggers.contains(&trigger) {
            triggers.push(trigger);
        }
    }
    triggers
}

/// The end that a node needs to do what a step does.
fn entrance(port: &Port) -> (InterfaceKind, String) {
    let service = match port.kind {
        StepKind::Outage => return (InterfaceKind::Process, port.name.clone()),
        StepKind::Publish | StepKind::Fault => {
            return (InterfaceKind::Publication, port.name.clone());
        }
        StepKind::Call => port.name.clone(),
        StepKind::Goal => Standard::SEND_GOAL.of(&port.name),
        StepKind::Set => Standard::SET_PARAMETERS.of(split_parameter(&port.name).0),
        StepKind::Transition => Standard::CHANGE_STATE.of(&port.name),
    };
    (InterfaceKind::Client, service)
}

fn children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |inner| inner.has_tag_name(name))
}

fn says(node: Node, name: &'static str, text: &str) -> bool {
    children(node, name)
        .any(|inner| inner.text().is_some_and(|own| own.trim().eq_ignore_ascii_case(text)))
}

/// Those that may write to a DDS topic; `None` if the governance file leaves it open to all.
fn enclaves(root: &Path, topic: &str) -> Option<Vec<String>> {
    let governance = fs::read_to_string(root.join("governance.xml")).ok()?;
    let governance = Document::parse(&governance).ok()?;
    let applies = |rule: &Node| names(*rule, "topic_expression", topic);
    let rule = children(governance.root(), "topic_rule").find(applies)?;
    if !says(rule, "enable_write_access_control", "true") {
        return None;
    }
    let (mut allowed, mut folders) = (Vec::new(), vec![(root.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        let permissions = fs::read_to_string(folder.join("permissions.xml")).unwrap_or_default();
        if Document::parse(&permissions).is_ok_and(|permissions| may_publish(&permissions, topic)) {
            allowed.push(format!("/{}", folder.strip_prefix(root).ok()?.display()));
        }
        let inner = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        folders.extend(
            inner
                .filter(|path| depth < DEEPEST_ENCLAVE && path.is_dir())
                .map(|path| (path, depth + 1)),
        );
    }
    allowed.sort();
    Some(allowed)
}

fn names(node: Node, tag: &'static str, topic: &str) -> bool {
    children(node, tag).any(|pattern| matches(pattern.text().unwrap_or_default().trim(), topic))
}

/// By DDS Security, the first rule that names the topic decides, and otherwise the default.
fn may_publish(permissions: &Document, topic: &str) -> bool {
    children(permissions.root(), "grant").any(|grant| {
        let mut rules = grant
            .children()
            .filter(|rule| children(*rule, "publish").any(|all| names(all, "topic", topic)));
        rules.next().map_or(says(grant, "default", "ALLOW"), |rule| rule.has_tag_name("allow_rule"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_enclaves_whose_first_matching_rule_allows_it_can_publish() {
        let keystore = tempfile::tempdir().unwrap();
        let write = |path: &str, text: String| {
            let path = keystore.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        let govern = |control| {
            let rule = format!(
                "<topic_expression>*</topic_expression><enable_write_access_control>{control}</enable_write_access_control>"
            );
            write("governance.xml", format!("<dds><topic_rule>{rule}</topic_rule></dds>"));
        };
        let rule = |kind, verb, topic| {
            format!(
                "<{kind}_rule><{verb}><topics><topic>{topic}</topic></topics></{verb}></{kind}_rule>"
            )
        };
        for (enclave, rules) in [
            ("nav/planner", rule("allow", "publish", "rt/cmd_*")),
            ("camera", rule("deny", "publish", "rt/cmd_vel") + &rule("allow", "publish", "*")),
            ("base", rule("allow", "subscribe", "rt/cmd_vel")),
        ] {
            write(
                &format!("{enclave}/permissions.xml"),
                format!("<dds><grant>{rules}<default>DENY</default></grant></dds>"),
            );
        }
        govern(true);
        assert_eq!(enclaves(keystore.path(), "rt/cmd_vel").unwrap(), ["/nav/planner"]);
        govern(false);
        assert_eq!(enclaves(keystore.path(), "rt/cmd_vel"), None);
    }
}
