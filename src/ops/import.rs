//! Bringing in what another sender holds, under the ids that it has there. Doing it again changes only what differs.
//!
//! This runs in a command, beside a server or without one, and so leaves the server a note.
