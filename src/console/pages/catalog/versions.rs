//! API versions: what one's downgrades do, adding or correcting one with a preview, and taking the newest back.

use askama::Template;

use super::typed::{editing, indented, object};
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        pages::{ADMIN, STAFF},
        router::{PageRouter, Response},
    },
    domain::{
        catalog::{Downgrades, Version},
        error::{Error, Result},
        input, json,
        time::{DAY, Time},
        version::ApiVersion,
    },
    ops::{
        catalog::{
            self,
            review::{self, DataOrigin, DowngradeTrial, TrialRun},
            withdrawal,
        },
        precondition::Subject,
    },
};

const DOWNGRADES_EXAMPLE: &str = r#"{
  "booking.created": [
    {"op": "move", "from": "/guest/name", "path": "/guest_name"}
  ]
}"#;

/// Stands in for the date of a version that is previewed before it has one.
const UNDATED: ApiVersion = ApiVersion(u32::MAX);

pub fn routes(router: &mut PageRouter) {
    let version = |context: &RequestContext| Ok(Subject::Version(context.param("version").to_owned()));
    router.form("T/catalog/versions/new", ADMIN, version_form, save);
    router.edit("T/catalog/versions/{version}/edit", ADMIN, version, version_form, save);
    router.edit("T/catalog/versions/{version}/delete", ADMIN, version, ask_to_delete, delete);
    router.get("T/catalog/versions/{version}", STAFF, show);
}

/// The path's version, among its neighbours.
struct Stored {
    version: Version,
    previous: Option<ApiVersion>,
    is_newest: bool,
}

async fn stored(context: &RequestContext) -> Result<Stored> {
    let mut versions = catalog::export(&context.permit()?).await?.versions;
    let place = versions.iter().position(|it| it.version.to_string() == context.param("version"));
    let place = place.ok_or_else(|| Error::not_found("version"))?;
    let (previous, is_newest) =
        (place.checked_sub(1).map(|before| versions[before].version), place + 1 == versions.len());
    Ok(Stored { version: versions.remove(place), previous, is_newest })
}

/// A version that is more than a year away is more likely a slip than a plan, and every later one must come after it.
fn is_far_off(version: &ApiVersion, now: &Time) -> bool {
    *version != UNDATED && version.to_string() > (*now + 366 * DAY).to_string()
}

fn origin(run: &TrialRun) -> &'static str {
    match run.origin {
        DataOrigin::Given => "Your data",
        DataOrigin::Sample => "The catalog’s sample",
        DataOrigin::LatestEvent => "This tenant’s latest event",
    }
}

fn changes_nothing(run: &TrialRun) -> bool {
    run.after.as_ref().is_ok_and(|after| json::pretty(after) == json::pretty(&run.before))
}

#[derive(Template)]
#[template(path = "catalog/version.html")]
struct Show<'a> {
    page: Frame,
    form: &'a Form,
    stored: Stored,
    trials: Vec<DowngradeTrial>,
}

async fn show(context: &mut RequestContext) -> Response {
    let stored = stored(context).await?;
    let trials = review::try_downgrades(&context.tenant().await?, stored.version.clone(), None).await?;
    render(&Show { page: Frame::new(context).await?, form: &context.form, stored, trials })
}

#[derive(Template)]
#[template(path = "catalog/version_form.html")]
struct Editor<'a> {
    page: Frame,
    form: &'a Form,
    editing: Option<String>,
    preview: Option<(ApiVersion, Vec<DowngradeTrial>)>,
}

async fn version_form(context: &mut RequestContext) -> Response {
    if editing(context, "version").is_some() && !context.is_submission() {
        let downgrades = indented(&stored(context).await?.version.downgrades)?;
        context.form.set("downgrades", downgrades);
    }
    show_form(context, None).await
}

async fn show_form(context: &mut RequestContext, preview: Option<(ApiVersion, Vec<DowngradeTrial>)>) -> Response {
    let editing = editing(context, "version");
    render(&Editor { page: Frame::new(context).await?, form: &context.form, editing, preview })
}

async fn save(context: &mut RequestContext) -> Response {
    let (permit, form, is_new) = (context.permit()?, &context.form, editing(context, "version").is_none());
    let downgrades = object(form, "downgrades")?.as_deref().map(input::parse::<Downgrades>).transpose();
    let downgrades = downgrades.map_err(|error| error.at("downgrades"))?.unwrap_or_default();
    let version = match is_new {
        true => form.parsed("version", "a date, such as 2026-07-01")?,
        false => Some(stored(context).await?.version.version),
    };
    // The next publish would make such a date permanent, so it is saved only once its warning has been seen.
    let is_unconfirmed =
        |date: ApiVersion| is_far_off(&date, &context.app.clock.now()) && !form.has("_warnedOf", &date.to_string());
    if form.is_checked("_preview") || (is_new && version.is_some_and(is_unconfirmed)) {
        let (version, data) = (version.unwrap_or(UNDATED), form.json("data")?.map(|data| data.get().to_owned()));
        let trials = review::try_downgrades(&context.tenant().await?, Version { version, downgrades }, data).await?;
        return show_form(context, Some((version, trials))).await;
    }
    let version = Version { version: version.ok_or_else(|| Error::invalid("version", "is needed."))?, downgrades };
    let saved = match is_new {
        true => catalog::create_version(&permit, version).await?,
        false => catalog::put_version(&permit, version).await?,
    };
    context.done(&context.at(&format!("/catalog/versions/{}", saved.version)), "The version is saved.")
}

#[derive(Template)]
#[template(path = "catalog/version_delete.html")]
struct AskToDelete<'a> {
    page: Frame,
    form: &'a Form,
    stored: Stored,
    obstacle: Option<Error>,
}

async fn ask_to_delete(context: &mut RequestContext) -> Response {
    let stored = stored(context).await?;
    let obstacle = withdrawal::obstacle(&context.permit()?, stored.version.version).await?;
    render(&AskToDelete { page: Frame::new(context).await?, form: &context.form, stored, obstacle })
}

async fn delete(context: &mut RequestContext) -> Response {
    let version: ApiVersion = context.param("version").parse().map_err(|_| Error::not_found("version"))?;
    withdrawal::delete_version(&context.permit()?, version).await?;
    let current = catalog::for_tenant(&context.tenant().await?).await?.current_api_version;
    context.done(&context.at("/catalog"), &format!("The version {version} is deleted, and {current} is current."))
}
