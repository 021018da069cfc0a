//! What saving under a name does when the name is taken. A PUT updates; a form that says "Add" must not overwrite.

use crate::domain::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Existing {
    Update,
    Refuse,
}

impl Existing {
    pub fn check(self, field: &str, is_taken: bool) -> Result<()> {
        match self {
            Self::Refuse if is_taken => Err(Error::taken(field)),
            _ => Ok(()),
        }
    }
}
