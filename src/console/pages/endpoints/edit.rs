//! The form that adds or edits an endpoint, with its starting points and its preview.

use askama::Template;
use indexmap::IndexMap;
use strum::VariantArray;

use super::{
    client, href,
    picker::{self, Picker},
    show_secret, subject,
    trial::{self, Specimen, Trial},
};
use crate::{
    console::{
        context::{RequestContext, render},
        form::{Form, SET_ASIDE},
        frame::Frame,
        pages::{MANAGER, delays, metadata},
        router::{PageRouter, Response},
        view::{refusal, words},
    },
    domain::{
        alert,
        chat::{ChatService, confirming_url},
        endpoint::{DEFAULT_MAX_CONCURRENCY, Endpoint, EndpointInput},
        error::{Error, Result},
        input::Object,
        retry::OnExhausted,
    },
    ops::{catalog, endpoints, profiles},
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/endpoints/new", MANAGER, async |context| show(context, None).await, submit);
    router.edit("T/endpoints/{id}/edit", MANAGER, subject, async |context| show(context, None).await, submit);
}

#[derive(Template)]
#[template(path = "endpoints/form.html")]
struct Editor<'a> {
    page: Frame,
    form: &'a Form,
    /// `None` while adding one.
    endpoint: Option<Endpoint>,
    picker: Picker,
    profiles: Vec<String>,
    versions: Vec<String>,
    specimens: Vec<Specimen>,
    preview: Option<Trial>,
    sends_mail: bool,
}

impl Editor<'_> {
    fn back(&self) -> String {
        self.endpoint.as_ref().map_or_else(|| self.page.at("/endpoints"), |endpoint| self.page.endpoint(endpoint.id))
    }

    /// Whether a customer's form shows what it otherwise folds away: when something there needs to be seen.
    fn shows_options(&self) -> bool {
        let is_at_fault =
            |field: &str| !["url", "description", "eventFilters", "otherFilters", "notifyEmails"].contains(&field);
        let fault = self.form.error().and_then(|error| error.field.as_deref()).map(refusal::field_of);
        self.preview.is_some()
            || self.form.uses(&["start"])
            || !self.form.differences.is_empty()
            || fault.is_some_and(is_at_fault)
    }

    fn url_example(&self) -> &'static str {
        chat_service(self.form).map_or("https://example.com/webhooks", ChatService::example_url)
    }

    fn url_hint(&self) -> &'static str {
        match chat_service(self.form) {
            Some(ChatService::Discord) => {
                "Saving adds ?wait=true, without which Discord does not report a message that it drops."
            }
            _ => "",
        }
    }
}

/// Whose starting point the form holds.
fn chat_service(form: &Form) -> Option<ChatService> {
    ChatService::of_template(&form.text("bodyTemplate")?)
}

fn is_new(context: &RequestContext) -> bool {
    context.param("id").is_empty()
}

async fn show(context: &mut RequestContext, preview: Option<Trial>) -> Response {
    let permit = context.tenant().await?;
    let catalog = catalog::for_tenant(&permit).await?;
    let picker = Picker::new(&catalog.events);
    let endpoint = if is_new(context) { None } else { Some(endpoints::get(&permit, context.id()?).await?) };
    let is_for_alerts = permit.tenant().receives_alerts();
    match &endpoint {
        _ if context.is_submission() => {}
        Some(endpoint) => fill(&mut context.form, endpoint, &picker),
        None => {
            context.form.set("profile", &context.app.config.default_profile);
            if is_for_alerts {
                picker.fill(&mut context.form, &["hookwell.*".to_owned()]);
                context.form.set("ordered", true);
                context.form.set("retryDelaysSeconds", delays::write(&alert::RETRY_DELAYS_SECONDS));
            } else if catalog.events.is_empty() {
                picker.fill(&mut context.form, &["*".to_owned()]);
            }
        }
    }
    apply_starting_point(&mut context.form, is_for_alerts);
    let current = endpoint.as_ref().map(|endpoint| endpoint.profile.as_str());
    render(&Editor {
        profiles: profiles::choices(&permit, current).await?.into_iter().map(|profile| profile.name).collect(),
        versions: catalog.versions.iter().rev().map(ToString::to_string).collect(),
        specimens: trial::specimens(context, &catalog).await?,
        endpoint,
        picker,
        preview,
        sends_mail: context.app.config.smtp_url.is_some(),
        page: Frame::new(context).await?,
        form: &context.form,
    })
}

/// With both services the URL is the credential, and more than one message a second is refused.
fn apply_starting_point(form: &mut Form, is_for_alerts: bool) {
    let Ok(service) = form.value("start").parse::<ChatService>() else { return };
    let template = if is_for_alerts { service.alert_template() } else { service.event_template() };
    let own = form.text("bodyTemplate").filter(|_| chat_service(form).is_none());
    let set_aside: Vec<_> = form.values(SET_ASIDE).map(str::to_owned).chain(own.clone()).collect();
    // A rate that came with the other service's template goes with it.
    let has_own_rate =
        own.is_some() || !form.uses(&["bodyTemplate"]) || !["1", "0.5"].contains(&form.value("rateLimitPerSecond"));
    form.set_all(SET_ASIDE, set_aside);
    form.set("bodyTemplate", template);
    form.set("secretUrl", true);
    if !has_own_rate || !form.uses(&["rateLimitPerSecond"]) {
        form.set("rateLimitPerSecond", service.messages_per_second());
    }
}

fn fill(form: &mut Form, endpoint: &Endpoint, picker: &Picker) {
    let headers: Vec<_> = endpoint.headers.iter().map(|(name, mask)| format!("{name}: {mask}")).collect();
    form.set("url", &endpoint.url);
    form.set_all("secretUrl", endpoint.secret_url.then_some(true));
    form.set_all("description", &endpoint.description);
    picker.fill(form, &endpoint.event_filters);
    form.set_all("condition", &endpoint.condition);
    form.set_all("bodyTemplate", &endpoint.body_template);
    form.set("profile", &endpoint.profile);
    form.set("apiVersion", endpoint.api_version);
    form.set("notifyEmails", endpoint.notify_emails.join(", "));
    form.set("headers", headers.join("\n"));
    form.set_all("retryDelaysSeconds", endpoint.retry_delays_seconds.as_deref().map(delays::write));
    form.set_all("timeoutSeconds", endpoint.timeout_seconds);
    form.set_all("onExhausted", endpoint.on_exhausted);
    form.set_all("maxConcurrency", Some(endpoint.max_concurrency).filter(|most| *most != DEFAULT_MAX_CONCURRENCY));
    form.set_all("rateLimitPerSecond", endpoint.rate_limit_per_second);
    form.set_all("ordered", endpoint.ordered.then_some(true));
    form.set("channels", endpoint.channels.join(", "));
    form.set_all("uid", &endpoint.uid);
    client::fill(form, endpoint);
    metadata::fill(form, &endpoint.metadata);
}

/// The form shows every option, so an empty field resets its option rather than keeping it. Only the field for mail
/// can be absent.
fn read(form: &Form) -> Result<EndpointInput> {
    // The team's own names and notes are not on a customer's form, and so stay as they are.
    let is_shown = |name| form.values(name).next().is_some();
    Ok(EndpointInput {
        url: confirming_url(form.value("url"), form.text("bodyTemplate").as_deref()),
        event_filters: picker::chosen(form)?,
        description: form.text("description"),
        secret: form.text("secret"),
        signing: form.choice("signing")?,
        oauth2: Some(client::oauth2(form)?.map(Object)),
        tls: Some(Some(Object(client::tls(form)))),
        profile: Some(form.text("profile")),
        api_version: Some(form.choice("apiVersion")?),
        retry_delays_seconds: Some(form.text("retryDelaysSeconds").as_deref().map(delays::read).transpose()?),
        timeout_seconds: Some(form.number("timeoutSeconds")?),
        on_exhausted: Some(form.choice("onExhausted")?),
        max_concurrency: Some(form.number("maxConcurrency")?),
        headers: Some(Some(headers(form.value("headers"))?)),
        condition: Some(form.text("condition")),
        secret_url: Some(Some(form.is_checked("secretUrl"))),
        rate_limit_per_second: Some(form.parsed("rateLimitPerSecond", "a number, such as 10 or 0.5")?),
        ordered: Some(Some(form.is_checked("ordered"))),
        body_template: Some(form.text("bodyTemplate")),
        notify_emails: form.values("notifyEmails").next().map(|typed| Some(addresses(typed))),
        channels: Some(Some(form.list("channels"))),
        uid: is_shown("uid").then(|| form.text("uid")),
        metadata: is_shown("metadata").then(|| metadata::read(form)).transpose()?,
    })
}

fn addresses(text: &str) -> Vec<String> {
    text.replace([',', ';'], " ").split_whitespace().map(str::to_owned).collect()
}

fn headers(text: &str) -> Result<IndexMap<String, String>> {
    let mut headers = IndexMap::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let refuse = |fault| Error::invalid("headers", format_args!("has {fault} on line {number}."));
        let (name, value) = line.split_once(':').ok_or_else(|| refuse("no colon between the name and the value"))?;
        if headers.insert(name.trim().to_owned(), value.trim().to_owned()).is_some() {
            return Err(refuse("a name for the second time"));
        }
    }
    Ok(headers)
}

async fn submit(context: &mut RequestContext) -> Response {
    let reply = if context.form.uses(&["start"]) {
        show(context, None).await
    } else if context.form.is_checked("preview") {
        preview(context).await
    } else {
        save(context).await
    };
    reply.map_err(|error| picker::blame(&context.form, error))
}

async fn preview(context: &mut RequestContext) -> Response {
    let trial = trial::run(context).await?;
    let id = (!is_new(context)).then(|| context.id()).transpose()?;
    endpoints::check_draft(&context.tenant().await?, id, read(&context.form)?).await?;
    show(context, Some(trial)).await
}

async fn save(context: &mut RequestContext) -> Response {
    let permit = context.tenant().await?;
    if is_new(context) {
        let endpoint = endpoints::create(&permit, read(&context.form)?).await?;
        return show_secret(context, endpoint).await;
    }
    let before = endpoints::get(&permit.to()?, context.id()?).await?;
    let after = endpoints::update(&permit, before.id, read(&context.form)?).await?;
    context.done(&href(context, after.id), &saved(&before, &after))
}

/// With the consequences that are easy to miss.
fn saved(before: &Endpoint, after: &Endpoint) -> String {
    let takes_all = |endpoint: &Endpoint| endpoint.event_filters.iter().any(|filter| filter == "*");
    let shape = |it: &Endpoint| (it.body_template.clone(), it.api_version, it.profile.clone());
    let narrowed = takes_all(before) && !takes_all(after);
    let reshaped = shape(before) != shape(after);
    let sentences = [
        Some("The endpoint is saved."),
        narrowed.then_some("It now gets only the types that are listed, and no longer all events."),
        reshaped.then_some("Bodies that were made before stay as they are, in a retry or a redrive too."),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_read_a_line_each_and_a_fault_names_its_line() {
        let read = headers(" X-Team :  a:b \n\nX-Key:***").unwrap();
        assert_eq!(Vec::from_iter(read), [("X-Team".into(), "a:b".into()), ("X-Key".into(), "***".into())]);
        assert!(headers("A: 1\n\nBearer x").unwrap_err().detail.ends_with("line 3."));
        assert!(headers("A: 1\nA: 2").unwrap_err().detail.ends_with("line 2."));
    }
}
