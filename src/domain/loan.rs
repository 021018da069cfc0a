//! Access that a user or an API key has lent to others, and that ends when their own is taken away or renewed.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loans {
    /// The emails of invitations that can still be accepted.
    pub invitations: Vec<String>,
    /// The tenant of each portal link that can still be opened.
    pub portal_links: Vec<String>,
    /// The tenant of each customer who is signed in.
    pub portal_sessions: Vec<String>,
}
