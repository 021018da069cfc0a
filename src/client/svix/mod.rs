//! Copying a Svix environment's event types, applications and endpoints. Only a page of applications is in memory at a time.

mod api;
mod report;

use anyhow::Context;
pub use api::SvixApi;
use api::Unreadable;
use futures_util::{StreamExt, stream};
use indexmap::IndexMap;
pub use report::{ImportCounts, SvixReport};
use reqwest::StatusCode;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{
    domain::{
        error::{Code, Error, Result},
        input,
        svix::{application::ApplicationIn, endpoint::EndpointIn, event_type::EventTypeIn},
    },
    ops::{
        Permit,
        import::{self, ForeignEndpoint, ForeignTenant, Run, TenantArrival},
        permit::Administer,
    },
};

/// Applications that are read at the same time.
const CONCURRENCY: usize = 8;

pub struct Importer {
    pub svix: SvixApi,
    pub permit: Permit<Administer>,
    pub run: Run,
}

/// Tells a failure of Hookwell's own, which ends the import, from the refusal of one thing.
fn unless_fatal<T>(result: Result<T>) -> anyhow::Result<Result<T>> {
    match result {
        Err(error) if error.code.status() >= 500 => Err(error.into()),
        result => Ok(result),
    }
}

fn unreadable(what: &str, why: &Unreadable) -> Error {
    Error::new(Code::InvalidRequest, format_args!("Its {what} cannot be read: {why}."))
}

fn parse<T: DeserializeOwned>(item: &RawValue) -> Result<T> {
    input::parse(item.get())
}

fn id_of(item: &RawValue) -> anyhow::Result<String> {
    #[derive(Deserialize)]
    struct Identified {
        id: String,
    }
    Ok(parse::<Identified>(item).context("Svix listed something that has no id")?.id)
}

/// Svix's servers can return 0 for no limit, although they do not take it.
fn unless_zero(rate: &mut Option<Option<u16>>) {
    rate.take_if(|rate| *rate == Some(0));
}

impl Importer {
    /// What was done before a failure stays done, and is in the report. `progress` is told after each page.
    pub async fn import(&self, report: &mut SvixReport, progress: impl Fn(&SvixReport)) -> anyhow::Result<()> {
        let mut pages = self.svix.list(&["event-type"], &[("include_archived", "true"), ("with_content", "true")]);
        while let Some(page) = pages.next().await?.context("cannot list event types. Check --from")? {
            for item in page {
                self.event_type(&item, report).await?;
            }
            progress(report);
        }
        let mut pages = self.svix.list(&["app"], &[]);
        while let Some(page) = pages.next().await?.context("cannot list applications")? {
            // Unordered, so that one with many endpoints holds up none of the others.
            let mut imported = stream::iter(&page).map(|item| self.application(item)).buffer_unordered(CONCURRENCY);
            while let Some((id, arrival)) = imported.next().await.transpose()? {
                match arrival {
                    Ok(arrival) => report.add_application(&id, arrival),
                    Err(why) => {
                        report.applications.left_behind += 1;
                        report.note(
                            format_args!("Application {id}"),
                            format_args!("left behind, with its endpoints. {why}"),
                        );
                    }
                }
            }
            progress(report);
        }
        Ok(())
    }

    async fn event_type(&self, item: &RawValue, report: &mut SvixReport) -> anyhow::Result<()> {
        let fields: EventTypeIn = parse(item).context("Svix listed an event type in an unknown form")?;
        let name = fields.name.clone().unwrap_or_default();
        let imported = async { import::event_type(&self.permit, name.clone(), fields.whole()?, self.run).await };
        match unless_fatal(imported.await)? {
            Ok(arrival) => report.event_types.add(arrival),
            Err(why) => {
                report.event_types.left_behind += 1;
                report.note(format_args!("Event type {name}"), format_args!("left behind. {why}"));
            }
        }
        Ok(())
    }

    async fn application(&self, item: &RawValue) -> anyhow::Result<(String, Result<TenantArrival>)> {
        let id = id_of(item)?;
        let (mut pages, mut endpoints) = (self.svix.list(&["app", &id, "endpoint"], &[]), Vec::new());
        loop {
            match pages.next().await? {
                Ok(None) => break,
                Ok(Some(page)) => {
                    for item in page {
                        let endpoint_id = id_of(&item)?;
                        let endpoint = self.endpoint(&id, &endpoint_id, &item).await?;
                        endpoints.push((endpoint_id, endpoint));
                    }
                }
                Err(why) => return Ok((id, Err(unreadable("endpoints", &why)))),
            }
        }
        let imported = async {
            let mut fields: ApplicationIn = parse(item)?;
            [&mut fields.throttle_rate, &mut fields.rate_limit].into_iter().for_each(unless_zero);
            import::tenant(&self.permit, ForeignTenant { id: id.clone(), input: fields.whole()?, endpoints }, self.run)
                .await
        };
        let arrival = unless_fatal(imported.await)?;
        Ok((id, arrival))
    }

    async fn endpoint(&self, application: &str, id: &str, item: &RawValue) -> anyhow::Result<Result<ForeignEndpoint>> {
        let part = |name| ["app", application, "endpoint", id, name];
        let secret = self.svix.get(&part("secret")).await?;
        let headers = self.svix.get(&part("headers")).await?;
        let transformation = self.svix.get(&part("transformation")).await?;
        Ok(assemble(item, secret, headers, transformation))
    }
}

#[derive(Deserialize)]
struct SigningKey {
    key: String,
}

#[derive(Deserialize)]
struct Headers {
    headers: IndexMap<String, String>,
    #[serde(default)]
    sensitive: Vec<String>,
}

#[derive(Deserialize)]
struct Transformation {
    enabled: Option<bool>,
    code: Option<String>,
}

fn assemble(
    item: &RawValue,
    secret: Result<SigningKey, Unreadable>,
    headers: Result<Headers, Unreadable>,
    transformation: Result<Transformation, Unreadable>,
) -> Result<ForeignEndpoint> {
    let SigningKey { key } = secret.map_err(|why| unreadable("secret", &why))?;
    if key.starts_with("whpk_") || key.starts_with("whsk_") {
        return Err(Error::new(Code::InvalidRequest, "It signs with an asymmetric key, which cannot be brought."));
    }
    let Headers { headers, sensitive } = headers.map_err(|why| unreadable("headers", &why))?;
    let is_transformed = match transformation {
        Ok(Transformation { enabled, code }) => {
            enabled == Some(true) && code.is_some_and(|code| !code.trim().is_empty())
        }
        // The open-source server has no transformations.
        Err(Unreadable::Status(
            StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED,
        )) => false,
        Err(why) => return Err(unreadable("transformation", &why)),
    };
    let mut fields = EndpointIn { secret: Some(key), headers: Some(headers), ..parse(item)? };
    [&mut fields.throttle_rate, &mut fields.rate_limit].into_iter().for_each(unless_zero);
    Ok(ForeignEndpoint { change: fields.whole()?, hidden_headers: sensitive, is_transformed })
}
