//! The names of a replica's objects. They say all that planning a restore needs, so that a listing is enough, and each
//! object is sealed to its name, so that none can pass for another.
//!
//! ```text
//! tenures/GENERATION-TENURE
//! GENERATION/base/START-TENURE-PART
//! GENERATION/log/SEQUENCE-TENURE-PREVIOUS[-TIME-START-TENURE-PARTS]
//! ```

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::domain::time::Time;

pub const TENURES: &str = "tenures";

/// One unbroken log, with its bases. A restore begins a new one, as does anything else that breaks the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Generation {
    pub number: u64,
    /// When the database was created, by which an unrelated one is told.
    pub database: u64,
}

/// One server's turn at writing. No two write the same name, so an upload that lands late overwrites nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tenure(u64);

impl Tenure {
    /// A count, and then random bits for two servers that both come next.
    pub fn next(self) -> Self {
        Self(((self.0 >> 32) + 1) << 32 | u64::from(rand::random::<u32>()))
    }
}

/// A copy of every page. It is read while commits go on, and the log from `start` on makes it consistent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Base {
    pub start: u64,
    pub tenure: Tenure,
}

/// A state that can be restored: the database at a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub at: Time,
    /// The newest that was whole by then.
    pub base: Base,
    pub parts: u64,
}

/// An object of the log: pages that have changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Segment {
    pub tenure: Tenure,
    pub sequence: u64,
    /// Whose segment it follows. A server that was killed may have left another with the same sequence number.
    pub previous: Tenure,
    /// Set if the log is consistent at its end. A large change takes several segments.
    pub point: Option<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    /// Says that a tenure has begun, and so that every earlier one is over.
    Marker(Tenure),
    Part(Base, u64),
    Segment(Segment),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectName {
    pub generation: Generation,
    pub kind: ObjectKind,
}

impl ObjectName {
    /// `None` for an object that is not a replica's. Those are left alone.
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = text.split(['/', '-']).filter_map(|word| u64::from_str_radix(word, 16).ok());
        let numbers: Vec<u64> = numbers.collect();
        let (&[number, database], rest) = numbers.split_first_chunk()?;
        let segment = |sequence, tenure, previous, point| {
            ObjectKind::Segment(Segment { sequence, tenure: Tenure(tenure), previous: Tenure(previous), point })
        };
        let kind = match *rest {
            [tenure] => ObjectKind::Marker(Tenure(tenure)),
            [start, tenure, part] if text.contains("/base/") => {
                ObjectKind::Part(Base { start, tenure: Tenure(tenure) }, part)
            }
            [sequence, tenure, previous] => segment(sequence, tenure, previous, None),
            [sequence, tenure, previous, at, start, base_tenure, parts] => {
                let base = Base { start, tenure: Tenure(base_tenure) };
                segment(sequence, tenure, previous, Some(Point { at: Time::from_millis(at as i64), base, parts }))
            }
            _ => return None,
        };
        Some(Self { generation: Generation { number, database }, kind }).filter(|name| name.to_string() == text)
    }

    /// Who wrote it. The greatest of these in a replica is the one that may write next.
    pub fn author(self) -> (Generation, Tenure) {
        let (ObjectKind::Marker(tenure)
        | ObjectKind::Part(Base { tenure, .. }, _)
        | ObjectKind::Segment(Segment { tenure, .. })) = self.kind;
        (self.generation, tenure)
    }
}

impl Generation {
    pub fn log(self) -> String {
        format!("{self}/log")
    }

    /// What the names of the segments with this number start with.
    pub fn segment(self, sequence: u64) -> String {
        format!("{}/{sequence:010x}", self.log())
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:06x}-{:x}", self.number, self.database)
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let generation = self.generation;
        match self.kind {
            ObjectKind::Marker(tenure) => write!(f, "{TENURES}/{generation}-{:x}", tenure.0),
            ObjectKind::Part(Base { start, tenure }, part) => {
                write!(f, "{generation}/base/{start:010x}-{:x}-{part:06x}", tenure.0)
            }
            ObjectKind::Segment(Segment { sequence, tenure, previous, point }) => {
                write!(f, "{}-{:x}-{:x}", generation.segment(sequence), tenure.0, previous.0)?;
                point.map_or(Ok(()), |Point { at, base, parts }| {
                    write!(f, "-{:x}-{:x}-{:x}-{parts:x}", at.millis(), base.start, base.tenure.0)
                })
            }
        }
    }
}
