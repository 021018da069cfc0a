//! Erasing one event, or all that have a tag.

use askama::Template;

use super::{ADMIN, filters};
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::words,
    },
    domain::error::{Code, Error},
    ops::{
        erasures::{self, ErasureInput},
        events,
        permit::ManageTenants,
        search::lists,
    },
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/erase", ADMIN, ask, erase);
}

#[derive(Template)]
#[template(path = "events/erase.html")]
struct Ask<'a> {
    page: Frame,
    form: &'a Form,
    question: String,
    tag: Option<String>,
    count: u64,
    /// Whether the list that led here had other filters too, and so showed less than will go.
    was_narrowed: bool,
    back: String,
}

fn erasure(context: &RequestContext) -> ErasureInput {
    ErasureInput { tag: context.query().text("tag"), event_id: context.query().text("eventId") }
}

async fn ask(context: &mut RequestContext) -> Response {
    let (permit, query) = (context.tenant::<ManageTenants>().await?.to()?, context.query());
    let (question, count, back) = match erasure(context) {
        ErasureInput { tag: Some(tag), event_id: None } => {
            let count = lists::count_tagged(&permit, tag.clone()).await?;
            let question = match count {
                0 => format!("No event is tagged {tag}"),
                1 => format!("Erase the 1 event tagged {tag}?"),
                _ => format!("Erase all {} events tagged {tag}?", words::count(count)),
            };
            (question, count, format!("/events?{}", query.to_query()))
        }
        ErasureInput { tag: None, event_id: Some(id) } => {
            let event = events::get(&permit, id.parse()?).await?.summary;
            (format!("Erase this {}?", event.event_type), 1, format!("/events/{}", event.id))
        }
        _ => return Err(Error::invalid("tag", "or `eventId` is needed, and not both.")),
    };
    render(&Ask {
        question,
        count,
        tag: query.text("tag"),
        was_narrowed: query.uses(&["type", "contains", "channel", "externalId"]) || filters::period(&query) != "any",
        back: context.at(&back),
        page: Frame::new(context).await?,
        form: &context.form,
    })
}

async fn erase(context: &mut RequestContext) -> Response {
    let counted: Option<usize> = context.form.number("_counted")?;
    if let (Some(counted), Some(tag)) = (counted, erasure(context).tag) {
        let count = lists::count_tagged(&context.tenant::<ManageTenants>().await?.to()?, tag).await?;
        if count > counted as u64 {
            let detail =
                "Nothing was erased: more events have got this tag since they were counted. This is the new count.";
            return Err(Error::new(Code::Conflict, detail));
        }
    }
    let erased = erasures::erase(&context.tenant().await?, erasure(context)).await?.erased;
    let mut message = format!("Erased {}.", words::plural(erased, "event", "events"));
    if let Some(counted) = counted.filter(|counted| *counted != erased) {
        let why = if erased > counted { "more were published with the tag" } else { "some expired or were erased" };
        message += &format!(" The page had counted {}, but {why} since.", words::count(counted));
    }
    context.done(&context.at("/events"), &message)
}
