//! Who asks for a share, and for how much.

use crate::domain::ids::{EndpointKey, TenantKey};

/// Who takes turns. A tenant's requests and its deliveries count apart, so that its receivers and templates cannot
/// slow its own publishing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Party {
    /// Chores, and requests that are about no one tenant.
    Instance,
    /// Requests from those who have not said who they are.
    Anonymous,
    Requests(TenantKey),
    Deliveries(TenantKey),
    /// The deliveries of endpoints that have fallen behind, where they would delay the tenant's other endpoints.
    Backlog(TenantKey),
    /// The same for lanes that have yet to send anything.
    Openings(TenantKey),
    /// The same for those that were opened with many others, since one event can open a thousand.
    MassOpenings(TenantKey),
}

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub party: Party,
    pub amount: usize,
    /// The endpoint that it is for, among the party's.
    pub endpoint: Option<EndpointKey>,
    /// Whether it is likely to be given back soon. An endpoint's claims are, while its receiver answers quickly.
    pub is_prompt: bool,
}

impl Claim {
    pub fn new(party: Party, amount: usize) -> Self {
        Self { party, amount, endpoint: None, is_prompt: true }
    }
}
