//! Svix's words for Hookwell's things. What its clients send and what its servers return have the same fields, so the
//! door and the importer read both with these types.
//!
//! A field that is left out keeps its value, and `null` clears it, as in a PATCH. `whole` makes a POST or a PUT of that.
