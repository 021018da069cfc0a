//! Sending one event to an endpoint that it was not sent to.

use super::MANAGER;
use crate::{
    console::{
        context::{RequestContext, redirect},
        frame::Confirm,
        router::{PageRouter, Response},
        view::words,
    },
    domain::{
        error::{Code, Result},
        event::EventDetail,
        ids::{EndpointId, EventId},
    },
    ops::{
        deliveries::{self, SendInput},
        endpoints, events,
    },
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/events/{id}/send", MANAGER, ask, send);
}

/// The endpoint that the address names, if it names one.
fn recipient(context: &RequestContext) -> Result<Option<EndpointId>> {
    context.query().text("endpointId").map(|id| id.parse()).transpose()
}

async fn ask(context: &mut RequestContext) -> Response {
    let EventDetail { summary: event, deliveries, .. } = events::get(&context.tenant().await?, context.id()?).await?;
    let back = context.at(&format!("/events/{}", event.id));
    let Some(id) = recipient(context)? else { return redirect(&back) };
    if let Some(delivery) = deliveries.iter().find(|delivery| delivery.endpoint_id == id) {
        let location = context.at(&format!("/deliveries/{}", delivery.id));
        return context.done(&location, "That endpoint has a delivery of this event already. This is it.");
    }
    let endpoint = endpoints::get(&context.tenant().await?, id).await?;
    let mut consequence = "It gets this one event whatever its filters and its condition say, signed and retried like \
                           any other. Its settings stay as they are."
        .to_owned();
    if endpoint.paused_at.is_some() {
        consequence += " It is paused, so the delivery will wait until it is resumed.";
    }
    let question = format!("Send this {} to {}?", event.event_type, words::name(&endpoint));
    Confirm { question, consequence, verb: "Send event", back }.ask(context).await
}

async fn send(context: &mut RequestContext) -> Response {
    let event: EventId = context.id()?;
    let Some(endpoint) = recipient(context)? else { return ask(context).await };
    match deliveries::send(&context.tenant().await?, endpoint, SendInput { event_id: event.to_string() }).await {
        Ok(delivery) => {
            let location = context.at(&format!("/deliveries/{}", delivery.id));
            context.done(&location, "The event now has a delivery to this endpoint. It stands as below.")
        }
        // A recovery, or someone else, got there between the page and the click.
        Err(error) if error.code == Code::Conflict => {
            let location = context.at(&format!("/events/{event}"));
            context.done(&location, "Nothing more was sent: that endpoint had a delivery of this event already.")
        }
        Err(error) => Err(error),
    }
}
