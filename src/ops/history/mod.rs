//! The ledger for callers who name an event by its id or its external id, and who page through it in both directions.
