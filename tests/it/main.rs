//! Hookwell from the outside: real sockets, a real database file and the built binary. A file per topic.

#[allow(dead_code, unused_imports)]
mod harness;
