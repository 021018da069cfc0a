//! The first step: the body, and the headers that are the same on every request.

use hyper::header::{HeaderMap, HeaderName, HeaderValue};

use crate::domain::{
    endpoint::Credentials,
    error::{Error, Result},
    header::Slot,
    message::Message,
    request::RequestShape,
};

/// A request on its way through the steps.
pub struct Outgoing<'a> {
    pub headers: HeaderMap,
    pub message: &'a Message,
}

pub struct Preparer {
    /// With room for those that the later steps add.
    headers: HeaderMap,
}

impl Preparer {
    pub fn new(shape: &RequestShape, credentials: &Credentials) -> Result<Self> {
        let mut headers = HeaderMap::with_capacity(shape.headers.len() + 2);
        for (name, slot) in &shape.headers {
            let sealed = || credentials.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
            let value = match slot {
                Slot::Text(text) => Some(text),
                Slot::Credential => sealed().map(|(_, value)| value),
                _ => None,
            };
            if let Some(value) = value {
                let name = HeaderName::try_from(name).map_err(Error::internal)?;
                headers.insert(name, HeaderValue::try_from(value).map_err(Error::internal)?);
            }
        }
        Ok(Self { headers })
    }

    pub fn prepare<'a>(&self, message: &'a Message) -> Outgoing<'a> {
        Outgoing { headers: self.headers.clone(), message }
    }
}
