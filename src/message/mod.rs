//! ROS message types read at run time, their values, and the two forms a value travels in:
//! CDR for robots and YAML for people. Nothing here links to ROS.

mod cdr;
mod convert;
mod definition;
mod fault;
mod idl;
mod link;
mod msg;
mod name;
mod path;
mod plain;
mod registry;
mod stamp;
mod suggest;
mod type_error;
mod types;
mod value;
mod yaml;

pub use cdr::{Bulk, CdrError, decode, decode_into, encode};
pub use convert::{PlainError, changes, from_plain, to_plain};
pub use definition::Definition;
pub use path::{FieldPath, Hop, PathError};
pub use plain::Plain;
pub use registry::Registry;
pub use stamp::Stamp;
pub use suggest::nearest;
pub use type_error::TypeError;
pub use types::{Constant, Element, Field, MessageType, Primitive, Shape};
pub use value::Value;
pub use yaml::{YamlError, read_yaml, write_yaml};

#[cfg(test)]
mod tests;
