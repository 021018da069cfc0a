//! Which of a tenant's endpoints is in trouble.

use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::Frame,
        pages::{READER, filters::Slice},
        router::{PageRouter, Response},
        view::{chart::Sparkline, snippet, state, words},
    },
    domain::{endpoint::Endpoint, error::Result, stats::Counts},
    ops::{TenantPermit, endpoints, permit::ReadWebhooks, search::Keywords, stats},
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/endpoints", READER, list);
}

/// An endpoint in a table.
pub struct Row {
    pub tenant_id: String,
    pub endpoint: Endpoint,
    pub sparkline: Sparkline,
}

impl Row {
    pub fn new(tenant_id: String, endpoint: Endpoint, hours: &[Counts]) -> Self {
        Self { tenant_id, endpoint, sparkline: Sparkline::new(hours) }
    }

    pub fn href(&self) -> String {
        tenant_path(&self.tenant_id, &format!("/endpoints/{}", self.endpoint.id))
    }

    pub fn deliveries(&self, status: &str) -> String {
        tenant_path(&self.tenant_id, &format!("/deliveries?endpointId={}&status={status}", self.endpoint.id))
    }
}

/// A tab: its value in the query, its label, and whom it shows.
type Tab = (&'static str, &'static str, fn(&Endpoint) -> bool);

const TABS: [Tab; 4] = [
    ("", "All", |_| true),
    ("failing", "Failing", |endpoint| endpoint.paused_at.is_none() && endpoint.health.is_failing()),
    ("paused", "Paused", |endpoint| endpoint.paused_at.is_some()),
    ("dead_lettered", "With dead letters", |endpoint| endpoint.health.dead_lettered > 0),
];

/// So few are taken in at a glance, and a search box and tabs would only be in the way.
const FEW: usize = 8;

#[derive(Template)]
#[template(path = "endpoints/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: Slice<Row>,
    /// Each tab's value and label, and how many that match the search it has.
    tabs: Vec<(&'static str, &'static str, usize)>,
    has_many: bool,
}

impl List<'_> {
    /// A few: in a wide outage, the table must not be pushed out of sight.
    fn auto_paused(&self) -> impl Iterator<Item = &Row> {
        self.found.items.iter().filter(|row| state::is_auto_paused(&row.endpoint)).take(3)
    }

    fn is_current(&self, tab: &str) -> bool {
        self.form.value("state") == tab
    }

    fn is_filtered(&self) -> bool {
        self.form.uses(&["q", "state"])
    }
}

/// A tenant's endpoints, the most pressing first.
pub async fn rows(permit: &TenantPermit<ReadWebhooks>) -> Result<Vec<Row>> {
    let mut activity = stats::endpoint_activity(permit).await?;
    let row = |endpoint: Endpoint| {
        let hours = activity.remove(&endpoint.id).unwrap_or_default();
        Row::new(permit.tenant().id.to_string(), endpoint, &hours)
    };
    let mut rows: Vec<_> = endpoints::list(permit).await?.into_iter().map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(state::of_endpoint(&row.endpoint).tone));
    Ok(rows)
}

async fn list(context: &mut RequestContext) -> Response {
    let mut rows = rows(&context.tenant().await?).await?;
    let (has_many, keywords) = (rows.len() > FEW, Keywords::new(context.form.value("q")));
    rows.retain(|Row { endpoint, .. }| {
        keywords.name_endpoint(endpoint.id, &endpoint.url, endpoint.description.as_deref())
    });
    let tabs = TABS.map(|(value, label, shows)| (value, label, rows.iter().filter(|row| shows(&row.endpoint)).count()));
    if let Some((.., shows)) = TABS.iter().find(|(value, ..)| context.form.has("state", value)) {
        rows.retain(|row| shows(&row.endpoint));
    }
    let found = Slice::new(rows, &context.form);
    render(&List { page: Frame::new(context).await?, form: &context.form, found, tabs: tabs.into(), has_many })
}
