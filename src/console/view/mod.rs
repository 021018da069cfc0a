//! How things are put to a reader: words, badges, pictures. Pure functions of what `ops` returned and the time.

pub mod chart;
pub mod diagnosis;
pub mod json;
pub mod openapi;
pub mod refusal;
pub mod snippet;
pub mod state;
pub mod timeline;
pub mod words;
