//! A change to part of an endpoint, from a caller who need not know the rest.
