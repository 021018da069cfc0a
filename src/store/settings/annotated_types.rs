//! Event types with their times and their annotations, listed by name.
