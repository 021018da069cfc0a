//! Why a delivery failed, and sending it again.

use askama::Template;

use super::{MANAGER, READER};
use crate::{
    console::{
        context::{RequestContext, raw_json, redirect, render},
        form::Form,
        frame::{Confirm, Frame},
        router::{PageRouter, Response},
        view::{
            diagnosis::{Diagnosis, Situation},
            state::{self, Tone},
            timeline::Timeline,
            words,
        },
    },
    domain::{
        attempt::{Attempt, Trigger},
        delivery::{Delivery, DeliveryDetail, DeliveryQuery, Status, WaitingOn},
        endpoint::Endpoint,
        error::{Code, Error},
        ids::{DeliveryId, EndpointId},
    },
    ops::{
        deliveries::{self, RedriveInput},
        endpoints,
    },
};

pub fn routes(router: &mut PageRouter) {
    router.get("T/deliveries/{id}", READER, show);
    router.get("T/deliveries/{id}/body", READER, body);
    router.get("T/endpoints/{id}/last-failure", READER, last_failure);
    router.post("T/deliveries/{id}/redrive", MANAGER, async |context| redrive(context, false).await);
    router
        .form("T/deliveries/{id}/send-again", MANAGER, ask_to_send_again, async |context| redrive(context, true).await);
}

#[derive(Template)]
#[template(path = "deliveries/show.html")]
struct Show<'a> {
    page: Frame,
    form: &'a Form,
    delivery: Delivery,
    attempts: Vec<Attempt>,
    body: Option<String>,
    transform_error: Option<String>,
    /// `None` if it has been deleted.
    endpoint: Option<Endpoint>,
    diagnosis: Diagnosis,
    timeline: Option<Timeline>,
}

impl Show<'_> {
    fn paused_endpoint(&self) -> Option<&Endpoint> {
        self.endpoint.as_ref().filter(|endpoint| endpoint.paused_at.is_some())
    }

    /// Often while an outcome is near, and seldom when only the times can change.
    fn refresh_seconds(&self) -> u64 {
        self.delivery.next_attempt_at.map_or(10, |due| due.since(self.page.now).as_secs().clamp(1, 10))
    }
}

async fn show(context: &mut RequestContext) -> Response {
    let permit = context.tenant().await?;
    let DeliveryDetail { delivery, attempts, payload_json, transform_error, .. } =
        deliveries::get(&permit, context.id()?).await?;
    let configured = match endpoints::configured(&permit, delivery.endpoint_id).await {
        Err(error) if error.code == Code::NotFound => None,
        found => Some(found?),
    };
    let page = Frame::new(context).await?;
    let situation = Situation {
        now: page.now,
        timeout: configured.as_ref().map(|it| it.policy.timeout),
        paused: configured.as_ref().is_some_and(|it| it.endpoint.paused_at.is_some()),
        retry_after: configured.as_ref().and_then(|it| it.endpoint.health.held_until),
        slowed: configured.as_ref().is_some_and(|it| it.endpoint.health.is_slowed),
        lacks_body: transform_error.is_some(),
        lacks_proxy: configured
            .as_ref()
            .zip(context.app.proxy.get())
            .is_some_and(|(it, proxy)| proxy.holds_up(&it.endpoint.url)),
        held: context.app.config.hold,
        for_customer: page.is_portal,
        delivered_at: attempts.iter().rfind(|attempt| attempt.cause.is_none()).map(|attempt| attempt.at),
    };
    let last_error = attempts.last().and_then(|attempt| attempt.error.as_deref()).unwrap_or_default();
    render(&Show {
        page,
        form: &context.form,
        diagnosis: Diagnosis::new(&delivery, last_error, situation),
        timeline: Timeline::new(&delivery, &attempts),
        endpoint: configured.map(|it| it.endpoint),
        delivery,
        attempts,
        body: payload_json,
        transform_error,
    })
}

/// From an endpoint in trouble straight to a diagnosis: of its newest failed deliveries, the one that failed last.
async fn last_failure(context: &mut RequestContext) -> Response {
    let (permit, endpoint) = (context.tenant().await?, context.id::<EndpointId>()?);
    let mut failed = Vec::new();
    for status in [Status::Retrying, Status::DeadLettered] {
        let query = DeliveryQuery {
            endpoint_id: Some(endpoint.to_string()),
            status: Some(status),
            limit: Some(1),
            ..DeliveryQuery::default()
        };
        failed.extend(deliveries::list(&permit, query).await?.items);
    }
    redirect(&context.at(
        &match failed.iter().max_by_key(|delivery| delivery.last_attempt_at.unwrap_or(delivery.created_at)) {
            Some(delivery) => format!("/deliveries/{}", delivery.id),
            None => format!("/deliveries?endpointId={endpoint}"),
        },
    ))
}

async fn body(context: &mut RequestContext) -> Response {
    let body = deliveries::get(&context.tenant().await?, context.id()?).await?.payload_json;
    raw_json(body.ok_or_else(|| Error::new(Code::NotFound, "This delivery's body could not be made."))?)
}

async fn ask_to_send_again(context: &mut RequestContext) -> Response {
    let delivery = deliveries::get(&context.tenant().await?, context.id()?).await?.delivery;
    let confirm = Confirm {
        question: format!("Send this {} again?", delivery.event_type),
        consequence: "It has the same event id and the same body, so a receiver that deduplicates will ignore it. \
                      One that does not will act on it twice."
            .to_owned(),
        verb: "Send again",
        back: context.at(&format!("/deliveries/{}", delivery.id)),
    };
    confirm.ask(context).await
}

/// What became of a redrive.
fn redriven(delivery: &Delivery, held: bool) -> &'static str {
    match (delivery.status, delivery.waiting_on) {
        (Status::DeadLettered, _) => "Nothing was sent: the body still cannot be made, for the reason below.",
        (_, Some(WaitingOn::Paused)) => "Nothing is sent yet: this delivery waits until its endpoint is resumed.",
        _ if held => "Nothing is sent yet: this delivery waits while the server is on hold.",
        _ => "Redriven, with the body that is shown below. The outcome appears on this page.",
    }
}

async fn redrive(context: &mut RequestContext, force: bool) -> Response {
    let id: DeliveryId = context.id()?;
    let location = context.at(&format!("/deliveries/{id}"));
    match deliveries::redrive(&context.tenant().await?, id, RedriveInput { force: Some(force) }).await {
        Ok(delivery) => context.done(&location, redriven(&delivery, context.app.config.hold)),
        // A retry, or someone else, got there between the page and the click.
        Err(error) if error.code == Code::NotRedrivable => {
            context.done(&location, "Nothing was queued: this delivery had moved on. It now stands as below.")
        }
        Err(error) => Err(error),
    }
}
