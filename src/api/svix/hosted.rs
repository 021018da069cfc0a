//! The routes of Svix's hosted service that its SDKs have and Hookwell does not. Each is refused by name.

/// Those directly under `/api/v1`.
pub const PRODUCTS: &[&str] =
    &["background-task", "connector", "environment", "events", "management", "operational-webhook", "stats", "stream"];

/// What the path would be for, if it is one of them.
pub fn feature(path: &str) -> Option<&str> {
    let Some(rest) = path.strip_prefix("/api/v1/") else { return Some("ingest") };
    Some(match rest.trim_end_matches('/').split('/').collect::<Vec<_>>()[..] {
        [product, ..] if PRODUCTS.contains(&product) => product,
        ["app", _, name @ ("autoconfig" | "destination" | "events" | "integration" | "poller" | "stats"), ..]
        | [
            "app",
            _,
            "endpoint",
            _,
            name @ ("attempt-stats" | "bulk-replay" | "mtls" | "oauth" | "transformation"),
            ..,
        ]
        | ["app", _, "msg", name @ ("bulk-expunge" | "expunge-all-contents" | "precheck"), ..]
        | ["app", _, "msg", _, name @ "raw"]
        | ["auth", name @ ("dashboard-access" | "one-time-token"), ..]
        | ["auth", name @ ("stream" | "stream-logout" | "stream-portal-access"), ..]
        | ["event-type", _, name @ "retry-schedule"] => name,
        _ => return None,
    })
}
