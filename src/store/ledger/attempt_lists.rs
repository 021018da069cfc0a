//! Listing the attempts of one event or of one endpoint, by time.
//!
//! No index has an endpoint's attempts by time, because every delivery would pay for it. A quiet endpoint's are all
//! read and sorted. A busy one's are picked out from among its tenant's, until the page has cost enough.
