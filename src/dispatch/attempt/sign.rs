//! The third step: the signatures, and the headers that differ from one attempt to the next.

use hyper::header::HeaderName;

use super::prepare::Outgoing;
use crate::{
    crypto::signature::Signer,
    domain::{
        endpoint::Credentials,
        error::{Error, Result},
        header::Slot,
        request::{RequestShape, Stamp},
        signature::{Scheme, Signatures},
        time::Time,
    },
};

/// After signing this much of a body, the other lanes of the thread get a turn.
const SLICE_BYTES: usize = 256 * 1024;

pub struct RequestSigner {
    schemes: &'static [Scheme],
    headers: Vec<(HeaderName, Slot)>,
    secret: Signer,
    /// With the end of its window.
    previous_secret: Option<(Signer, Time)>,
}

impl RequestSigner {
    pub fn new(shape: &RequestShape, credentials: &Credentials, previous_until: Option<Time>) -> Result<Self> {
        let stamped = shape.headers.iter().filter(|(_, slot)| !matches!(slot, Slot::Text(_) | Slot::Credential));
        let headers = stamped.map(|(name, slot)| Ok((name.parse().map_err(Error::internal)?, slot.clone())));
        Ok(Self {
            schemes: shape.schemes(),
            headers: headers.collect::<Result<_>>()?,
            secret: Signer::new(&credentials.secret),
            previous_secret: credentials.previous_secret.as_ref().map(Signer::new).zip(previous_until),
        })
    }

    pub async fn sign<'a>(&self, mut request: Outgoing<'a>, at: Time) -> (Outgoing<'a>, Signatures) {
        let message = request.message;
        let (id, timestamp) = (message.event.id.to_string(), at.seconds().to_string());
        let previous = self.previous_secret.as_ref().filter(|(_, until)| at < *until).map(|(signer, _)| signer);
        let mut signatures = Signatures(Vec::with_capacity(68));
        for signer in [Some(&self.secret), previous].into_iter().flatten() {
            for scheme in self.schemes {
                let mut signing = signer.begin(*scheme, &id, &timestamp);
                for piece in &message.body {
                    for slice in piece.chunks(SLICE_BYTES) {
                        signing.add(slice);
                        if slice.len() == SLICE_BYTES {
                            tokio::task::yield_now().await;
                        }
                    }
                }
                signatures.push(*scheme, &signing.finish());
            }
        }
        let stamp = Stamp { event: &message.event, timestamp: at.seconds(), signatures: &signatures };
        for (name, slot) in &self.headers {
            if let Some(value) = stamp.fill(slot) {
                request.headers.insert(name, value.try_into().expect("ids, types and signatures are visible ASCII"));
            }
        }
        (request, signatures)
    }
}
