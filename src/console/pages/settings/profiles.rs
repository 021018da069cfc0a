//! Profiles: what each sends, and adding, editing and deleting a team's own.

use std::collections::BTreeSet;

use askama::Template;
use strum::VariantArray;

use super::{body_signatures, endings, page_query};
use crate::{
    console::{
        context::{RequestContext, render, tenant_path},
        form::Form,
        frame::{Confirm, Frame},
        pages::{ADMIN, STAFF, delays},
        router::{PageRouter, Response},
        view::words,
    },
    domain::{
        error::{Code, Error, Result},
        header::HeaderCase,
        page,
        profile::{Profile, ProfileDefinition, ProfileInput},
        retry::OnExhausted,
        shaping::envelope::Envelope,
    },
    ops::{
        precondition::Subject,
        profiles::{self, Clash},
    },
};

const LIST: &str = "/console/settings/profiles";

/// The form lists this many, and counts the rest.
const CLASHES_SHOWN: usize = 20;

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/profiles", STAFF, list);
    router.post("/settings/profiles/{name}/offer", ADMIN, offer);
    router.form("/settings/profiles/new", ADMIN, new_form, create);
    let profile = |context: &RequestContext| Ok(Subject::Profile(context.param("name").to_owned()));
    router.edit("/settings/profiles/{name}/edit", ADMIN, profile, edit_form, update);
    router.edit("/settings/profiles/{name}/delete", ADMIN, profile, ask_to_delete, delete);
}

fn envelope_name(envelope: &Envelope) -> &'static str {
    match envelope {
        Envelope::Snapshot => "Snapshot",
        Envelope::Compact => "Compact",
        Envelope::Bare => "Bare",
        Envelope::CloudEvents => "CloudEvents",
    }
}

fn wraps(envelope: &Envelope) -> &'static str {
    match envelope {
        Envelope::Snapshot => "id, type, api_version, occurred_at, tenant, livemode, and the data in data.object",
        Envelope::Compact => "id, type, created_at, and the data in data",
        Envelope::Bare => "The data alone",
        Envelope::CloudEvents => "CloudEvents 1.0 as structured JSON, with its own media type",
    }
}

#[derive(Template)]
#[template(path = "settings/profiles.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    found: page::Page<Profile>,
    default: &'a str,
}

async fn list(context: &mut RequestContext) -> Response {
    let mut found = profiles::list(&context.permit()?, &page_query(&context.form)).await?;
    found.items.sort_by_key(|profile| profile.name != context.app.config.default_profile);
    render(&List {
        page: Frame::new(context).await?,
        form: &context.form,
        found,
        default: &context.app.config.default_profile,
    })
}

#[derive(Template)]
#[template(path = "settings/profile_form.html")]
struct Editor<'a> {
    page: Frame,
    form: &'a Form,
    /// `None` while adding one.
    editing: Option<String>,
    clashes: Vec<Clash>,
}

async fn named(context: &RequestContext, name: &str) -> Result<Profile> {
    profiles::get(&context.permit()?, name.to_owned()).await
}

async fn new_form(context: &mut RequestContext) -> Response {
    if !context.is_submission() {
        let start = match context.form.text("from") {
            Some(original) => named(context, &original).await?.definition,
            None => named(context, &context.app.config.default_profile).await?.definition.without_own_headers(),
        };
        fill(&mut context.form, &start);
    }
    render(&Editor { page: Frame::new(context).await?, form: &context.form, editing: None, clashes: Vec::new() })
}

async fn edit_form(context: &mut RequestContext) -> Response {
    let profile = named(context, context.param("name")).await?;
    let mut clashes = Vec::new();
    if !context.is_submission() {
        fill(&mut context.form, &profile.definition);
        context.form.set_all("portal", profile.portal.then_some(true));
    } else if let Ok(input) = read(&context.form) {
        // Input that is at fault has had its own refusal.
        clashes = profiles::clashes(&context.permit()?, profile.name.clone(), input).await.unwrap_or_default();
    }
    render(&Editor { page: Frame::new(context).await?, form: &context.form, editing: Some(profile.name), clashes })
}

fn fill(form: &mut Form, profile: &ProfileDefinition) {
    form.set("envelope", profile.envelope);
    form.set("signatureHeaders", profile.signature_headers.join(", "));
    form.set("idHeaders", profile.id_headers.join(", "));
    form.set("typeHeaders", profile.type_headers.join(", "));
    form.set("standardHeaderPrefixes", profile.standard_header_prefixes.join(", "));
    form.set("retryDelaysSeconds", delays::write(&profile.retry_delays_seconds));
    form.set("timeoutSeconds", profile.timeout_seconds);
    form.set("onExhausted", profile.on_exhausted);
    form.set_all("pauseOnGone", profile.pause_on_gone.then_some(true));
    body_signatures::fill(form, &profile.body_signatures);
    form.set_all("userAgent", &profile.user_agent);
    form.set_all("contentType", &profile.content_type);
    form.set("headerCase", profile.header_case);
}

fn read(form: &Form) -> Result<ProfileInput> {
    Ok(ProfileInput {
        envelope: form.choice("envelope")?,
        signature_headers: Some(form.list("signatureHeaders")),
        id_headers: Some(form.list("idHeaders")),
        type_headers: Some(form.list("typeHeaders")),
        standard_header_prefixes: Some(form.list("standardHeaderPrefixes")),
        retry_delays_seconds: form.text("retryDelaysSeconds").as_deref().map(delays::read).transpose()?,
        timeout_seconds: form.number("timeoutSeconds")?,
        on_exhausted: form.choice("onExhausted")?,
        pause_on_gone: Some(form.is_checked("pauseOnGone")),
        body_signatures: Some(body_signatures::read(form)?),
        user_agent: Some(form.text("userAgent")),
        content_type: Some(form.text("contentType")),
        header_case: form.choice("headerCase")?,
        portal: Some(form.is_checked("portal")),
    })
}

async fn create(context: &mut RequestContext) -> Response {
    profiles::create(&context.permit()?, context.form.text("name").unwrap_or_default(), read(&context.form)?).await?;
    context.done(LIST, "The profile is added. Choose it in an endpoint’s form.")
}

async fn update(context: &mut RequestContext) -> Response {
    let (name, input) = (context.param("name").to_owned(), read(&context.form)?);
    let clashes = profiles::clashes(&context.permit()?, name.clone(), input.clone()).await?;
    if !clashes.is_empty() && !context.form.is_checked("replaceHeaders") {
        let headers: BTreeSet<_> = clashes.iter().map(|clash| &clash.header).collect();
        let detail = format!(
            "Not saved: the profile would replace the fixed header {} of its endpoints. They are listed under Headers.",
            endings::in_a_row(headers)
        );
        return Err(Error::new(Code::InvalidRequest, detail));
    }
    profiles::put(&context.permit()?, name, input).await?;
    context.done(LIST, "The profile is saved.")
}

/// The one setting that a built-in profile has too.
async fn offer(context: &mut RequestContext) -> Response {
    let (name, is_offered) = (named(context, context.param("name")).await?.name, context.form.is_checked("portal"));
    profiles::put(
        &context.permit()?,
        name.clone(),
        ProfileInput { portal: Some(is_offered), ..ProfileInput::default() },
    )
    .await?;
    let outcome = match is_offered {
        true => format!("Customers can now choose {name}."),
        false => format!("Customers can no longer choose {name}. Endpoints that have it keep it."),
    };
    context.done(LIST, &outcome)
}

async fn ask_to_delete(context: &mut RequestContext) -> Response {
    let confirm = Confirm {
        question: format!("Delete the profile {}?", named(context, context.param("name")).await?.name),
        consequence: "Only a profile that no endpoint uses can be deleted. This cannot be undone.".to_owned(),
        verb: "Delete profile",
        back: LIST.to_owned(),
    };
    confirm.ask(context).await
}

async fn delete(context: &mut RequestContext) -> Response {
    profiles::delete(&context.permit()?, context.param("name").to_owned()).await?;
    context.done(LIST, "The profile is deleted.")
}
