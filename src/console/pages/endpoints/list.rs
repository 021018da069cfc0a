//! Which of a tenant's endpoints is in trouble.

use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::Frame,
        pages::READER,
        router::{PageRouter, Response},
        view::{chart::Sparkline, snippet, state, words},
    },
    domain::{endpoint::Endpoint, error::Result, stats::Counts},
    ops::{TenantPermit, endpoints, permit::ReadWebhooks, stats},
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

#[derive(Template)]
#[template(path = "endpoints/list.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    rows: Vec<Row>,
}

impl List<'_> {
    /// A few: in a wide outage, the table must not be pushed out of sight.
    fn auto_paused(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| state::is_auto_paused(&row.endpoint)).take(3)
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
    let rows = rows(&context.tenant().await?).await?;
    render(&List { page: Frame::new(context).await?, form: &context.form, rows })
}
