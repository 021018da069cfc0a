//! The first step: the body, and the headers that are the same on every request.

use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use crate::domain::{
    endpoint::Credentials,
    error::{Error, Result},
    header::Slot,
    message::{JSON_MEDIA_TYPE, Message},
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
    /// Whether `Content-Type` follows the body, which was fixed under the profile as it was then.
    names_media_type: bool,
}

impl Preparer {
    pub fn new(shape: &RequestShape, credentials: &Credentials) -> Result<Self> {
        let mut headers = HeaderMap::with_capacity(shape.headers.len() + 2);
        for (name, slot) in &shape.headers {
            let sealed = || credentials.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
            let value = match slot {
                Slot::Text(text) => Some(text.as_str()),
                Slot::MediaType => Some(JSON_MEDIA_TYPE),
                Slot::Credential => sealed().map(|(_, value)| value.as_str()),
                _ => None,
            };
            if let Some(value) = value {
                let name = HeaderName::try_from(name).map_err(Error::internal)?;
                headers.insert(name, HeaderValue::try_from(value).map_err(Error::internal)?);
            }
        }
        Ok(Self { headers, names_media_type: shape.headers.iter().any(|(_, slot)| *slot == Slot::MediaType) })
    }

    pub fn prepare<'a>(&self, message: &'a Message) -> Outgoing<'a> {
        let mut headers = self.headers.clone();
        if self.names_media_type && message.event.is_cloud_event {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(message.event.media_type()));
        }
        Outgoing { headers, message }
    }
}
