//! Downgrades: RFC 6902 JSON Patches applied to an event's data as text.
//!
//! Values that a patch does not touch keep their order and digits. Unlike the RFC, a `remove`, `move`, `copy` or
//! `replace` whose source is absent is skipped, because one downgrade serves events with and without optional fields.

pub mod openapi;
#[cfg(test)]
mod tests;

use jsonptr::{Pointer, PointerBuf};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::domain::json::{MAX_DEPTH, nests_deeper_than, tree::Node};

pub const MAX_OPERATIONS: usize = 256;

/// All `copy` operations together may add twice the data's size, and this much more.
pub const COPY_ALLOWANCE_BYTES: usize = 64 * 1024;

/// A checked list of operations.
#[derive(Clone, Debug)]
pub struct Patch(Vec<Operation>);

#[derive(Debug, thiserror::Error)]
pub enum PatchError {
    #[error("must be a JSON array of operations, such as [{{\"op\":\"remove\",\"path\":\"/name\"}}]")]
    NotAnArray,
    #[error("has {0} operations; at most {MAX_OPERATIONS} are allowed")]
    TooManyOperations(usize),
    #[error("operation {index} is invalid: {reason}")]
    Invalid { index: usize, reason: String },
    #[error("operation {index} failed at `{path}`: {failure}")]
    Failed { index: usize, path: String, failure: OperationError },
}

/// Why a valid operation could not be applied to some data.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OperationError {
    #[error("there is no object or array to put the value in")]
    NoParent,
    #[error("that is not a position in the array")]
    NoSuchPosition,
    #[error("the value is not the one that `test` expects")]
    TestFailed,
    #[error("the data would nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("copies may add at most twice the data's size plus {COPY_ALLOWANCE_BYTES} bytes")]
    TooLarge,
}

#[derive(Clone, Debug)]
struct Operation {
    path: PointerBuf,
    action: Action,
}

#[derive(Clone, Debug)]
enum Action {
    Add(Box<RawValue>),
    Remove,
    Replace(Box<RawValue>),
    Move { from: PointerBuf },
    Copy { from: PointerBuf },
    Test(Box<RawValue>),
}

/// An operation as it is written. The RFC says to ignore other members.
#[derive(Deserialize)]
struct WrittenOperation {
    op: String,
    path: String,
    from: Option<String>,
    #[serde(default, deserialize_with = "crate::domain::input::present")]
    value: Option<Box<RawValue>>,
}

impl Patch {
    pub fn parse(json: &str) -> Result<Self, PatchError> {
        let written: Vec<&RawValue> = serde_json::from_str(json).map_err(|_| PatchError::NotAnArray)?;
        if written.len() > MAX_OPERATIONS {
            return Err(PatchError::TooManyOperations(written.len()));
        }
        let parse = |(index, text): (usize, &RawValue)| {
            Operation::parse(text.get()).map_err(|reason| PatchError::Invalid { index, reason })
        };
        written.into_iter().enumerate().map(parse).collect::<Result<_, _>>().map(Self)
    }
}

/// Applies `patches` in turn to `data`, which must be valid JSON.
pub fn apply<'a>(data: &str, patches: impl IntoIterator<Item = &'a Patch>) -> Result<String, PatchError> {
    let mut document = Document { root: Node::new(data), copy_allowance: 2 * data.len() + COPY_ALLOWANCE_BYTES };
    for (index, operation) in patches.into_iter().flat_map(|patch| patch.0.iter().enumerate()) {
        let failed = |failure| PatchError::Failed { index, path: operation.path.to_string(), failure };
        document.apply(operation).map_err(failed)?;
    }
    Ok(document.root.to_string())
}

impl Operation {
    fn parse(json: &str) -> Result<Self, String> {
        // serde would also fill a struct from an array.
        if !json.starts_with('{') {
            return Err("it must be an object with `op` and `path`".to_owned());
        }
        let written: WrittenOperation = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
            .map_err(|error| {
                // The line and column count from the operation's start, and would be taken for the document's.
                let place = format!(" at line {} column {}", error.inner().line(), error.inner().column());
                error.to_string().replace(&place, "")
            })?;
        let path = pointer("path", &written.path)?;
        let from = || pointer("from", written.from.as_deref().ok_or("it needs `from`")?);
        let value = || match written.value {
            None => Err("it needs `value`".to_owned()),
            Some(value) if too_deep(&path, value.get()) => Err(OperationError::TooDeep.to_string()),
            Some(value) => Ok(value),
        };
        let action = match written.op.as_str() {
            "add" => Action::Add(value()?),
            "remove" => Action::Remove,
            "replace" => Action::Replace(value()?),
            "move" => Action::Move { from: from()? },
            "copy" => Action::Copy { from: from()? },
            "test" => Action::Test(value()?),
            _ => return Err("`op` must be add, remove, replace, move, copy or test".to_owned()),
        };
        match &action {
            Action::Remove if path.is_root() => Err("the whole data cannot be removed; `replace` it".to_owned()),
            Action::Move { from } if path != *from && path.starts_with(from) => {
                Err("a value cannot be moved into itself".to_owned())
            }
            _ => Ok(Self { path, action }),
        }
    }
}

fn pointer(member: &str, text: &str) -> Result<PointerBuf, String> {
    Pointer::parse(text).map(Pointer::to_buf).map_err(|_| {
        format!("`{member}` must be a JSON Pointer such as /customer/name, with ~0 for ~ and ~1 for / in a name")
    })
}

fn too_deep(path: &Pointer, value: &str) -> bool {
    MAX_DEPTH.checked_sub(path.count()).is_none_or(|levels| nests_deeper_than(value, levels))
}

/// Data part of the way through its patches.
struct Document<'a> {
    root: Node<'a>,
    copy_allowance: usize,
}

impl<'a> Document<'a> {
    fn apply(&mut self, Operation { path, action }: &'a Operation) -> Result<(), OperationError> {
        match action {
            Action::Add(value) => self.put(path, Node::new(value.get()))?,
            Action::Remove => drop(self.take(path)),
            Action::Replace(value) => {
                if let Some(slot) = self.find(path) {
                    *slot = Node::new(value.get());
                }
            }
            Action::Move { from } if from == path => {}
            Action::Move { from } => {
                let Some(value) = self.take(from) else { return Ok(()) };
                if path.count() > from.count() && too_deep(path, &value.to_string()) {
                    return Err(OperationError::TooDeep);
                }
                self.put(path, value)?;
            }
            Action::Copy { from } => {
                let Some(value) = self.find(from).cloned() else { return Ok(()) };
                let text = value.to_string();
                self.copy_allowance = self.copy_allowance.checked_sub(text.len()).ok_or(OperationError::TooLarge)?;
                if too_deep(path, &text) {
                    return Err(OperationError::TooDeep);
                }
                self.put(path, value)?;
            }
            Action::Test(expected) => {
                if !self.find(path).is_some_and(|found| found.clone().same_as(Node::new(expected.get()))) {
                    return Err(OperationError::TestFailed);
                }
            }
        }
        Ok(())
    }

    fn find(&mut self, path: &Pointer) -> Option<&mut Node<'a>> {
        path.tokens().try_fold(&mut self.root, |node, step| match node.open() {
            Node::Object(members) => members.get_mut(&step.decoded()),
            Node::Array(items) => step.to_index().ok()?.for_len(items.len()).ok().map(|at| &mut items[at]),
            Node::Raw(_) => None,
        })
    }

    fn take(&mut self, path: &Pointer) -> Option<Node<'a>> {
        let (parent, last) = path.split_back()?;
        match self.find(parent)?.open() {
            Node::Object(members) => members.remove(&last.decoded()),
            Node::Array(items) => last.to_index().ok()?.for_len(items.len()).ok().map(|at| items.remove(at)),
            Node::Raw(_) => None,
        }
    }

    fn put(&mut self, path: &Pointer, value: Node<'a>) -> Result<(), OperationError> {
        let Some((parent, last)) = path.split_back() else {
            self.root = value;
            return Ok(());
        };
        match self.find(parent).ok_or(OperationError::NoParent)?.open() {
            Node::Object(members) => members.insert(&last.decoded(), value),
            Node::Array(items) => {
                let at = last.to_index().ok().and_then(|index| index.for_len_incl(items.len()).ok());
                items.insert(at.ok_or(OperationError::NoSuchPosition)?, value);
            }
            Node::Raw(_) => return Err(OperationError::NoParent),
        }
        Ok(())
    }
}
