//! Changing the catalog's event types.

use askama::Template;

use super::{entry, typed::editing};
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::{Confirm, Frame},
        pages::ADMIN,
        router::{PageRouter, Response},
    },
    domain::{catalog::EventTypeInput, json},
    ops::{catalog, precondition::Subject},
};

pub fn routes(router: &mut PageRouter) {
    let event_type = |context: &RequestContext| Ok(Subject::EventType(context.param("type").to_owned()));
    router.form("T/catalog/new", ADMIN, type_form, save_type);
    router.edit("T/catalog/events/{type}/edit", ADMIN, event_type, type_form, save_type);
    router.edit("T/catalog/events/{type}/delete", ADMIN, event_type, ask_to_delete, delete);
}

fn type_href(context: &RequestContext, name: &str) -> String {
    context.at(&format!("/catalog/events/{name}"))
}

#[derive(Template)]
#[template(path = "catalog/event_type_form.html")]
struct TypeEditor<'a> {
    page: Frame,
    form: &'a Form,
    editing: Option<String>,
}

async fn type_form(context: &mut RequestContext) -> Response {
    let editing = editing(context, "type");
    if editing.is_some() && !context.is_submission() {
        let (entry, form) = (entry(context).await?, &mut context.form);
        form.set_all("description", entry.description);
        form.set_all("objectType", entry.object_type);
        form.set_all("comingSoon", (!entry.live).then_some(true));
        form.set_all("deprecated", entry.deprecated.then_some(true));
        form.set_all("archived", entry.archived.then_some(true));
        form.set_all("schemaOnlyDocuments", (!entry.enforce_schema).then_some(true));
        form.set_all("sample", entry.sample.map(|sample| json::pretty(sample.get())));
        form.set_all("schema", entry.schema.map(|schema| json::pretty(schema.get())));
    }
    render(&TypeEditor { page: Frame::new(context).await?, form: &context.form, editing })
}

async fn save_type(context: &mut RequestContext) -> Response {
    let (permit, form) = (context.permit()?, &context.form);
    // The form shows every field, so an empty one resets it rather than keeping it.
    let mut input = EventTypeInput {
        description: Some(form.text("description")),
        object_type: Some(form.text("objectType")),
        live: Some(Some(!form.is_checked("comingSoon"))),
        deprecated: Some(Some(form.is_checked("deprecated"))),
        archived: Some(Some(form.is_checked("archived"))),
        enforce_schema: Some(Some(!form.is_checked("schemaOnlyDocuments"))),
        sample: Some(form.json("sample")?),
        schema: Some(form.json("schema")?),
        ..EventTypeInput::default()
    };
    input.unindent_large_documents();
    let entry = match editing(context, "type") {
        Some(name) => catalog::put_event_type(&permit, name, input).await?,
        None => catalog::create_event_type(&permit, form.text("type").unwrap_or_default(), input).await?,
    };
    context.done(&type_href(context, &entry.name), "The event type is saved.")
}

async fn ask_to_delete(context: &mut RequestContext) -> Response {
    let name = entry(context).await?.name;
    let publishing = match context.app.config.strict_catalog {
        true => "Publishing it will be refused, since --strict-catalog is on.",
        false => "It can still be published, as an undeclared type whose data is not checked.",
    };
    let confirm = Confirm {
        question: format!("Delete {name} from the catalog?"),
        consequence: format!(
            "Its description, sample and schema are removed for every tenant. {publishing} Past events stay."
        ),
        verb: "Delete event type",
        back: type_href(context, &name),
    };
    confirm.ask(context).await
}

async fn delete(context: &mut RequestContext) -> Response {
    catalog::delete_event_type(&context.permit()?, context.param("type").to_owned()).await?;
    context.done(&context.at("/catalog"), "The event type is deleted.")
}
