//! Profiles: what each sends, and adding, editing and deleting a team's own.

use askama::Template;
use strum::VariantArray;

use super::page_query;
use crate::{
    console::{
        form::Form,
        page::{Confirm, Page},
        pages::{ADMIN, STAFF, delays},
        router::{Reply, Router},
        view::words,
        visit::{Visit, render},
    },
    domain::{
        envelope::Envelope,
        error::Result,
        page,
        profile::{Profile, ProfileDefinition, ProfileInput},
        retry::OnExhausted,
    },
    ops::profiles,
};

const LIST: &str = "/console/settings/profiles";

pub fn routes(router: &mut Router) {
    router.get("/settings/profiles", STAFF, list);
    router.form("/settings/profiles/new", ADMIN, new_form, create);
    router.form("/settings/profiles/{name}/edit", ADMIN, edit_form, update);
    router.form("/settings/profiles/{name}/delete", ADMIN, ask_to_delete, delete);
}

fn wraps(envelope: &Envelope) -> &'static str {
    match envelope {
        Envelope::Snapshot => "id, type, api_version, occurred_at, tenant, livemode, and the data in data.object",
        Envelope::Compact => "id, type, created_at, and the data in data",
        Envelope::Bare => "The data alone",
    }
}

fn afterwards(on_exhausted: &OnExhausted) -> &'static str {
    match on_exhausted {
        OnExhausted::Pause => "Pause the endpoint",
        OnExhausted::Continue => "Keep sending other deliveries",
        OnExhausted::PauseIfDown => "Pause the endpoint, if nothing succeeded meanwhile",
    }
}

#[derive(Template)]
#[template(path = "settings/profiles.html")]
struct List<'a> {
    page: Page,
    form: &'a Form,
    found: page::Page<Profile>,
    default: &'a str,
}

async fn list(visit: &mut Visit) -> Reply {
    let mut found = profiles::list(&visit.permit()?, &page_query(&visit.form)).await?;
    found.items.sort_by_key(|profile| profile.name != visit.app.config.default_profile);
    render(&List {
        page: Page::new(visit).await?,
        form: &visit.form,
        found,
        default: &visit.app.config.default_profile,
    })
}

#[derive(Template)]
#[template(path = "settings/profile_form.html")]
struct Editor<'a> {
    page: Page,
    form: &'a Form,
    /// `None` while adding one.
    editing: Option<String>,
}

async fn named(visit: &Visit, name: &str) -> Result<Profile> {
    profiles::get(&visit.permit()?, name.to_owned()).await
}

async fn new_form(visit: &mut Visit) -> Reply {
    if !visit.is_submission() {
        let start = match visit.form.text("from") {
            Some(original) => named(visit, &original).await?.definition,
            None => named(visit, &visit.app.config.default_profile).await?.definition.without_own_headers(),
        };
        fill(&mut visit.form, &start);
    }
    render(&Editor { page: Page::new(visit).await?, form: &visit.form, editing: None })
}

async fn edit_form(visit: &mut Visit) -> Reply {
    let profile = named(visit, visit.param("name")).await?;
    if !visit.is_submission() {
        fill(&mut visit.form, &profile.definition);
    }
    render(&Editor { page: Page::new(visit).await?, form: &visit.form, editing: Some(profile.name) })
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
    })
}

async fn create(visit: &mut Visit) -> Reply {
    profiles::create(&visit.permit()?, visit.form.text("name").unwrap_or_default(), read(&visit.form)?).await?;
    visit.done(LIST, "The profile is added. Choose it in an endpoint’s form.")
}

async fn update(visit: &mut Visit) -> Reply {
    profiles::put(&visit.permit()?, visit.param("name").to_owned(), read(&visit.form)?).await?;
    visit.done(LIST, "The profile is saved.")
}

async fn ask_to_delete(visit: &mut Visit) -> Reply {
    let confirm = Confirm {
        question: format!("Delete the profile {}?", named(visit, visit.param("name")).await?.name),
        consequence: "Only a profile that no endpoint uses can be deleted. This cannot be undone.".to_owned(),
        verb: "Delete profile",
        back: LIST.to_owned(),
    };
    confirm.ask(visit).await
}

async fn delete(visit: &mut Visit) -> Reply {
    profiles::delete(&visit.permit()?, visit.param("name").to_owned()).await?;
    visit.done(LIST, "The profile is deleted.")
}
