//! Getting every event through to receivers that throttle, fail and come back, beside tenants whose receivers do.

mod by_hand;
mod neighbours;
mod outages;
mod pushback;
mod transforms;

use serde_json::{Value, json};

fn numbered(n: usize) -> Value {
    json!({"type": "a.b", "data": n})
}
