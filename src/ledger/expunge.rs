//! Removing an event's data, and keeping the record that it was published and sent.
