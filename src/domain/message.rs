//! What a lane sends: a due delivery, and the message that it may share with others of its event.

use std::sync::Arc;

use bytes::Bytes;

use super::{
    delivery::Progress,
    event::Event,
    ids::{EndpointKey, EventId, EventKey, RevisionKey},
    shaping::envelope::Envelope,
    version::ApiVersion,
};

pub const JSON_MEDIA_TYPE: &str = "application/json";

/// What a request's headers say of its event.
#[derive(Clone, Debug)]
pub struct EventLabel {
    pub id: EventId,
    pub event_type: String,
    pub livemode: bool,
    pub is_cloud_event: bool,
}

impl EventLabel {
    /// `envelope` is the delivery's.
    pub fn new(event: &Event, envelope: Envelope) -> Self {
        let is_cloud_event = envelope == Envelope::CloudEvents;
        Self { id: event.id, event_type: event.event_type.clone(), livemode: event.livemode, is_cloud_event }
    }

    pub fn media_type(&self) -> &'static str {
        if self.is_cloud_event { "application/cloudevents+json" } else { JSON_MEDIA_TYPE }
    }
}

/// Which of an event's bodies a delivery carries. Two deliveries of one event with the same kind have the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BodyKind {
    /// The event's own data in an envelope, which is never stored.
    Wrapped(Envelope, ApiVersion),
    Shared(RevisionKey),
    /// Made for one endpoint at acceptance, by the first release.
    Own(EndpointKey),
}

#[derive(Debug)]
pub struct Message {
    pub event: EventLabel,
    /// In pieces, so that the event's data is not copied into its envelope.
    pub body: [Bytes; 3],
}

impl Message {
    pub fn wrapped(event: Arc<Event>, tenant_id: &str, envelope: Envelope, version: ApiVersion) -> Self {
        let (head, tail) = envelope.ends(&event, tenant_id, version);
        Self {
            event: EventLabel::new(&event, envelope),
            body: [head.into(), Bytes::from_owner(DataOf(event)), tail.into()],
        }
    }

    pub fn whole(event: EventLabel, body: String) -> Self {
        Self { event, body: [Bytes::new(), body.into(), Bytes::new()] }
    }

    /// Without the envelope, which is small.
    pub fn data_bytes(&self) -> usize {
        self.body[1].len()
    }
}

struct DataOf(Arc<Event>);

impl AsRef<[u8]> for DataOf {
    fn as_ref(&self) -> &[u8] {
        self.0.data.as_bytes()
    }
}

/// A delivery that has just been accepted, and whose body is its event's own data.
#[derive(Debug)]
pub struct FreshDelivery {
    pub event_key: EventKey,
    pub event: Arc<Event>,
    pub envelope: Envelope,
    pub api_version: ApiVersion,
}

/// A delivery whose time has come, with all that its lane needs to send it.
#[derive(Clone, Debug)]
pub struct DueDelivery {
    pub event_key: EventKey,
    pub progress: Progress,
    pub message: Arc<Message>,
}
