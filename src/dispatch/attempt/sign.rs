//! The second step: the signatures, and the headers that differ from one attempt to the next.

use hyper::header::HeaderName;

use super::prepare::Outgoing;
use crate::{
    crypto::signature::Signer,
    domain::{
        endpoint::{Credentials, Secret},
        error::{Error, Result},
        header::Slot,
        request::{RequestShape, Stamp},
        signature::Signatures,
        time::Time,
    },
};

/// After signing this much of a body, the other lanes of the thread get a turn.
const SLICE_BYTES: usize = 256 * 1024;

pub struct RequestSigner {
    headers: Vec<(HeaderName, Slot)>,
    /// One for each scheme.
    signers: Vec<Signer>,
    /// Those that sign instead until the end of a rotation's window.
    rotating: Option<(Vec<Signer>, Time)>,
}

impl RequestSigner {
    pub fn new(shape: &RequestShape, credentials: &Credentials, previous_until: Option<Time>) -> Result<Self> {
        let is_fixed = |slot: &Slot| matches!(slot, Slot::Text(_) | Slot::Credential | Slot::MediaType);
        let stamped = shape.headers.iter().filter(|(_, slot)| !is_fixed(slot));
        let headers = stamped.map(|(name, slot)| Ok((name.parse().map_err(Error::internal)?, slot.clone())));
        let signers = |secret: &Secret| {
            let signers = shape.schemes().into_iter().map(|scheme| Signer::new(scheme, secret));
            signers.collect::<Option<Vec<_>>>().ok_or_else(|| Error::internal("a stored secret is no Ed25519 key"))
        };
        let mut rotating = None;
        if let Some((previous, until)) = credentials.previous_secret.as_ref().zip(previous_until) {
            // Where there is room for one it is the previous secret's, which is all that the receiver has at first.
            let new = signers(&credentials.secret)?.into_iter().filter(|signer| signer.scheme.holds_two());
            rotating = Some((new.chain(signers(previous)?).collect(), until));
        }
        Ok(Self { headers: headers.collect::<Result<_>>()?, signers: signers(&credentials.secret)?, rotating })
    }

    pub async fn sign<'a>(&self, mut request: Outgoing<'a>, at: Time) -> (Outgoing<'a>, Signatures) {
        let message = request.message;
        let (id, timestamp) = (message.event.id.to_string(), at.seconds().to_string());
        let rotating = self.rotating.as_ref().filter(|(_, until)| at < *until).map(|(signers, _)| signers);
        let mut signatures = Signatures(Vec::with_capacity(68));
        for signer in rotating.unwrap_or(&self.signers) {
            let mut partial = signer.begin(&id, &timestamp);
            for piece in &message.body {
                for slice in piece.chunks(SLICE_BYTES) {
                    partial.add(slice);
                    if slice.len() == SLICE_BYTES {
                        tokio::task::yield_now().await;
                    }
                }
            }
            partial.finish(&mut signatures);
        }
        let stamp = Stamp { event: &message.event, timestamp: at.seconds(), signatures: &signatures };
        let mut buffer = String::with_capacity(256);
        for (name, slot) in &self.headers {
            if let Some(value) = stamp.fill_in(slot, &mut buffer) {
                request.headers.insert(name, value.try_into().expect("ids, types and signatures are visible ASCII"));
            }
        }
        (request, signatures)
    }
}
