//! A type per identifier. Ids are for the outside world; keys order and join rows, and stay inside.

use std::{fmt, str::FromStr};

use uuid::Uuid;

use super::{error::Error, input::as_text, time::Time};

macro_rules! key {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);
    )*};
}

key!(TenantKey, EndpointKey, EventKey, RevisionKey);

/// An id that does not parse names nothing, so its error is "not found".
macro_rules! id {
    ($name:ident, $prefix:literal, $what:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub Uuid);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0.simple())
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let digits = text.trim().strip_prefix($prefix);
                digits.and_then(uuid).map(Self).ok_or_else(|| Error::not_found($what))
            }
        }

        as_text!($name, None, concat!($prefix, "019f1d8c6a007c3e9b41d27f5e08a6c4"));
    };
}

id!(EventId, "evt_", "event");
id!(EndpointId, "wh_", "endpoint");
id!(RecoveryId, "rec_", "recovery");
id!(ApiKeyId, "key_", "API key");
id!(UserId, "usr_", "user");

impl EventId {
    /// When the event was accepted, which a UUIDv7 begins with.
    pub fn time(self) -> Time {
        Time::from_millis((self.0.as_u128() >> 80) as i64)
    }
}

fn uuid(digits: &str) -> Option<Uuid> {
    digits.parse::<uuid::fmt::Simple>().ok().map(uuid::fmt::Simple::into_uuid)
}

/// The event's id and a random suffix: time-ordered and unguessable, yet found through the event's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeliveryId {
    pub event: EventId,
    pub suffix: i64,
}

impl DeliveryId {
    pub fn new(event: EventId) -> Self {
        // 47 bits are what SQLite stores in six bytes.
        Self { event, suffix: rand::random_range(0..1 << 47) }
    }
}

impl fmt::Display for DeliveryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dlv_{}{:012x}", self.event.0.simple(), self.suffix)
    }
}

impl FromStr for DeliveryId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (event, suffix) = text.trim().strip_prefix("dlv_")?.split_at_checked(32)?;
            let mut bytes = [0; 8];
            hex::decode_to_slice(suffix, &mut bytes[2..]).ok()?;
            Some(Self { event: EventId(uuid(event)?), suffix: i64::from_be_bytes(bytes) })
        };
        parse().ok_or_else(|| Error::not_found("delivery"))
    }
}

as_text!(DeliveryId, None, "dlv_019f1d8c6a007c3e9b41d27f5e08a6c45d1e77a09b32");

/// Its delivery's id and its number, so nothing is stored for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttemptId {
    pub delivery: DeliveryId,
    pub number: u32,
}

impl fmt::Display for AttemptId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "att_{}{:012x}{:04x}", self.delivery.event.0.simple(), self.delivery.suffix, self.number)
    }
}

impl FromStr for AttemptId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (delivery, number) = text.trim().strip_prefix("att_")?.split_at_checked(44)?;
            let number = u32::from_str_radix(number, 16).ok().filter(|_| number.len() >= 4)?;
            Some(Self { delivery: format!("dlv_{delivery}").parse().ok()?, number })
        };
        parse().ok_or_else(|| Error::not_found("attempt"))
    }
}

as_text!(AttemptId, None, "att_019f1d8c6a007c3e9b41d27f5e08a6c45d1e77a09b320001");

/// Which row a delivery is. Sorts as the ledger does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeliveryKey {
    pub event: EventKey,
    pub endpoint: EndpointKey,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ids_read_back_as_their_own_kind_and_sort_as_text(bits: (u128, u128)) {
            let [event, other] = [bits.0, bits.1].map(|bits| EventId(Uuid::from_u128(bits)));
            let delivery = DeliveryId::new(event);
            prop_assert_eq!(format!(" {event}\n").parse(), Ok(event));
            prop_assert_eq!(format!(" {delivery}\n").parse(), Ok(delivery));
            prop_assert!(event.to_string().parse::<EndpointId>().is_err());
            prop_assert!(delivery.to_string().parse::<EventId>().is_err());
            prop_assert_eq!(event.to_string().cmp(&other.to_string()), event.cmp(&other));
        }

        #[test]
        fn a_delivery_has_one_id(text in "dlv_[0-9a-f]{31}[0é][0+-][0-9a-f]{10,12}") {
            if let Ok(id) = text.parse::<DeliveryId>() {
                prop_assert_eq!(id.to_string(), text);
            }
        }
    }
}
