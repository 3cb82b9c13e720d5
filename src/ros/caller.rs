//! A client that speaks in run-time values, and remembers which requests are still open.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::service::Client;
use super::{Node, RosError};
use crate::message::{MessageType, Plain, Registry, Value, decode, encode, from_plain};

pub struct Caller {
    client: Client,
    pub type_name: String,
    request_type: Arc<MessageType>,
    pub response_type: Arc<MessageType>,
    open: BTreeSet<i64>,
    /// The response to the newest request, in CDR.
    answer: Option<Vec<u8>>,
    newest: i64,
}

impl Caller {
    pub fn new(
        node: &Node,
        name: &str,
        type_name: &str,
        registry: &Registry,
    ) -> Result<Self, RosError> {
        Ok(Self {
            request_type: registry.get(&format!("{type_name}_Request"))?,
            response_type: registry.get(&format!("{type_name}_Response"))?,
            client: node.client(name, type_name)?,
            type_name: type_name.to_owned(),
            open: BTreeSet::new(),
            answer: None,
            newest: 0,
        })
    }

    pub fn available(&self) -> bool {
        self.client.available()
    }

    /// Returns the request in CDR.
    pub fn send(&mut self, request: &Value) -> Result<Vec<u8>, RosError> {
        let cdr = encode(&self.request_type, request)?;
        self.newest = self.client.send(&cdr)?;
        self.open.insert(self.newest);
        self.answer = None;
        Ok(cdr)
    }

    pub fn request(&self, plain: &Plain) -> Result<Value, RosError> {
        Ok(from_plain(&self.request_type, plain)?)
    }

    /// The next response to any request, in CDR.
    pub fn take(&mut self) -> Result<Option<Vec<u8>>, RosError> {
        let Some((number, response)) = self.client.take()? else {
            return Ok(None);
        };
        self.open.remove(&number);
        if number == self.newest {
            self.answer = Some(response.clone());
        }
        Ok(Some(response))
    }

    pub fn is_answered(&self) -> bool {
        self.answer.is_some()
    }

    /// The first field of the response to the newest request.
    pub fn answer(&self) -> Option<Value> {
        decode(&self.response_type, self.answer.as_ref()?).ok()?.member(0).cloned()
    }

    pub fn has_open_requests(&self) -> bool {
        !self.open.is_empty()
    }
}
