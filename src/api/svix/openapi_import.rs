//! Declaring event types from the webhooks of an OpenAPI description.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::request::Body;
use crate::{
    api::{input::Path, reply::Json, router::Router},
    domain::{
        catalog::EventTypeInput,
        error::{Code, Error, Result},
        svix::event_type::Schemas,
    },
    ops::{
        Permit,
        catalog::{
            self,
            import::{self, ImportQuery},
        },
        permit::Administer,
    },
};

pub fn routes(router: &mut Router) {
    router
        .add(
            "POST /api/v1/event-type/import/openapi",
            "importOpenApi",
            "Declare an OpenAPI description's webhooks",
            run,
        )
        .bulk();
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EventTypeImportOpenApiIn {
    #[schema(value_type = Option<Object>)]
    spec: Option<Box<RawValue>>,
    /// In place of `spec`: JSON or YAML.
    spec_raw: Option<String>,
    /// Says what would be modified, and changes nothing.
    dry_run: Option<bool>,
    /// Archives every type that the description lacks.
    replace_all: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct EventTypeImportOpenApiOut {
    data: EventTypeImportOpenApiOutData,
}

#[derive(Serialize, ToSchema)]
struct EventTypeImportOpenApiOutData {
    modified: Vec<String>,
    /// In a dry run, what the description says of each. The SDKs read it under this spelling.
    to_modify: Option<Vec<EventTypeFromOpenApi>>,
}

#[derive(Serialize, ToSchema)]
struct EventTypeFromOpenApi {
    name: String,
    description: String,
    deprecated: bool,
    #[schema(value_type = Option<HashMap<String, Object>>)]
    schemas: Option<Schemas>,
}

fn preview((name, input): &(String, EventTypeInput)) -> EventTypeFromOpenApi {
    EventTypeFromOpenApi {
        name: name.clone(),
        description: input.description.clone().flatten().unwrap_or_default(),
        deprecated: input.deprecated == Some(Some(true)),
        schemas: input.schema.clone().flatten().map(|schema| [("1".to_owned(), schema)].into()),
    }
}

async fn run(
    permit: Permit<Administer>,
    _: Path,
    Body(input): Body<EventTypeImportOpenApiIn>,
) -> Result<Json<EventTypeImportOpenApiOut>> {
    let (field, text) = match (input.spec, input.spec_raw) {
        (Some(spec), None) => ("spec", spec.get().to_owned()),
        (None, Some(text)) => ("specRaw", text),
        _ => return Err(Error::new(Code::InvalidJson, "Give either `spec` or `specRaw`.")),
    };
    let query = ImportQuery { dry_run: input.dry_run, enforce_schema: None };
    let mut file = import::read(&permit, text, query).await.map_err(|error| error.at(field))?;
    // The reply has no place to say that one was passed over.
    if let Some(skipped) = file.skipped.first() {
        return Err(Error::invalid(
            field,
            format_args!("has the webhook \"{:.140}\", which cannot be imported: {}", skipped.name, skipped.reason),
        ));
    }
    let mut previews = (input.dry_run == Some(true)).then(|| Vec::from_iter(file.events.iter().map(preview)));
    file.events.iter_mut().for_each(|(_, input)| input.archived = Some(Some(false)));
    if input.replace_all == Some(true) {
        let mut others = catalog::export(&permit.to()?).await?.events;
        others.retain(|entry| !file.events.iter().any(|(name, _)| *name == entry.name));
        let archived = EventTypeInput { archived: Some(Some(true)), ..EventTypeInput::default() };
        file.events.extend(others.into_iter().map(|entry| (entry.name, archived.clone())));
    }
    let report = import::import(&permit, file, query).await?;
    let modified = [report.added, report.updated].concat();
    previews.iter_mut().for_each(|previews| previews.retain(|preview| modified.contains(&preview.name)));
    Ok(Json(EventTypeImportOpenApiOut { data: EventTypeImportOpenApiOutData { modified, to_modify: previews } }))
}
