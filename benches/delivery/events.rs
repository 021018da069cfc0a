//! The events that are published. Each one's data opens with a serial number, by which the sink knows it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;

pub const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

const SERIAL_OPENING: &str = r#"{"serial":""#;
const SERIAL_DIGITS: usize = 10;

/// Makes events of one type and size. Clones share the serial numbers, which count from 0.
#[derive(Clone)]
pub struct Events {
    event_type: &'static str,
    /// The JSON after the serial number, the same for every event.
    tail: Bytes,
    labelled: bool,
    /// For Svix's API, which has other names for the type and the data.
    pub are_messages: bool,
    next_serial: Arc<AtomicUsize>,
}

/// One publish request's JSON, in two parts so that a large payload is never copied.
pub struct Event {
    pub serial: usize,
    pub head: String,
    pub tail: Bytes,
}

impl Events {
    /// Events whose `data` is exactly `data_bytes` long: an order's lines, as one long string would be unfairly cheap
    /// to scan.
    pub fn new(event_type: &'static str, data_bytes: usize) -> Self {
        const LINES_END: &str = r#"],"note":""#;
        const DATA_END: &str = r#""}"#;
        let room = data_bytes - SERIAL_OPENING.len() - SERIAL_DIGITS - LINES_END.len() - DATA_END.len();
        let mut lines = String::from(r#"","lines":["#);
        loop {
            let comma = if lines.ends_with('[') { "" } else { "," };
            let (sku, amount): (u128, u16) = rand::random();
            let line =
                format!(r#"{comma}{{"sku":"{sku:032x}","amount_minor":{amount},"currency":"EUR","gift":false}}"#);
            if lines.len() + line.len() > room {
                break;
            }
            lines += &line;
        }
        let note = "n".repeat(room - lines.len());
        let tail = format!("{lines}{LINES_END}{note}{DATA_END}}}").into();
        Self { event_type, tail, labelled: false, are_messages: false, next_serial: Arc::default() }
    }

    /// For batches. Gives each event a random idempotency key, the tag `order:<serial>`, which it alone has, and
    /// `region:eu`, which all have.
    pub fn labelled(self) -> Self {
        Self { labelled: true, ..self }
    }

    pub fn into_messages(self) -> Self {
        Self { are_messages: true, ..self }
    }

    pub fn event_type(&self) -> &'static str {
        self.event_type
    }

    pub fn next(&self) -> Event {
        let serial = self.next_serial.fetch_add(1, Ordering::Relaxed);
        let labels = match self.labelled.then(rand::random::<u128>) {
            Some(key) => format!(r#""idempotencyKey":"{key:032x}","tags":["order:{serial}","region:eu"],"#),
            None => String::new(),
        };
        let (type_field, data_field) = if self.are_messages { ("eventType", "payload") } else { ("type", "data") };
        let head = format!(
            r#"{{"{type_field}":"{}",{labels}"{data_field}":{SERIAL_OPENING}{serial:0SERIAL_DIGITS$}"#,
            self.event_type
        );
        Event { serial, head, tail: self.tail.clone() }
    }

    /// The body of a batch publish, and the serial numbers in it.
    pub fn batch(&self, count: usize) -> (Vec<usize>, Bytes) {
        let mut serials = Vec::with_capacity(count);
        let mut body = br#"{"events":["#.to_vec();
        for _ in 0..count {
            if !serials.is_empty() {
                body.push(b',');
            }
            let event = self.next();
            serials.push(event.serial);
            body.extend_from_slice(event.head.as_bytes());
            body.extend_from_slice(&event.tail);
        }
        body.extend_from_slice(b"]}");
        (serials, body.into())
    }
}

/// The serial number in a delivery's body.
pub fn serial_in(body: &[u8]) -> Option<usize> {
    let opening = SERIAL_OPENING.as_bytes();
    let start = body.windows(opening.len()).position(|window| window == opening)? + opening.len();
    str::from_utf8(body.get(start..start + SERIAL_DIGITS)?).ok()?.parse().ok()
}
