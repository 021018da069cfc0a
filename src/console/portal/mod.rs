//! What sets the portal apart from the console, whose pages it shares.
//!
//! Each link begins a session with an address of its own, `/portal/{link id}`, under which the console's routes are
//! mounted again. Its cookie is for that path alone. So any number of sessions stand side by side in one browser, and
//! the staff's cookie never reaches a page that can be framed.

pub mod address;
pub mod closed;
pub mod entry;
pub mod look;
pub mod unsubscribe;
