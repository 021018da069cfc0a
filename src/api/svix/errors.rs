//! Refusals in Svix's two forms: a list of faults with 422 for bad input, and `{code, detail}` for all else.

use actix_web::{HttpRequest, HttpResponse, http::StatusCode};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::hosted;
use crate::{
    api::operation::Operation,
    domain::error::{Code, Error},
    web::problem::{self, Problem},
};

/// Starts the field of an error that is in the query.
pub const QUERY: &str = "query";

#[derive(Serialize, ToSchema)]
struct HttpErrorOut {
    code: &'static str,
    detail: String,
}

#[derive(Serialize, ToSchema)]
struct HttpValidationError {
    detail: Vec<ValidationErrorItem>,
}

#[derive(Serialize, ToSchema)]
struct ValidationErrorItem {
    /// `body`, `query` or `header`, and then the path to the field.
    loc: Vec<String>,
    msg: String,
    #[serde(rename = "type")]
    kind: &'static str,
}

pub fn respond(request: &HttpRequest, error: &Error) -> HttpResponse {
    if matches!(error.code, Code::NotFound | Code::MethodNotAllowed)
        && let Some(feature) = hosted::feature(request.path())
    {
        let detail = format!(
            "Hookwell does not have Svix's `{feature}` routes. Its manual lists the differences, in docs/svix.md."
        );
        return HttpResponse::NotImplemented().json(HttpErrorOut { code: "not_implemented", detail });
    }
    let error = &Error { field: error.field.as_deref().map(renamed), ..error.clone() };
    let Problem { detail, code, .. } = Problem::report(request, error);
    let code = match error.code {
        Code::InvalidRequest
        | Code::InvalidCursor
        | Code::HttpsRequired
        | Code::AddressNotAllowed
        | Code::EventTypeNotLive
        | Code::UnknownEventType
        | Code::SchemaViolation => {
            let fault = ValidationErrorItem { loc: location(error), msg: detail, kind: "value_error" };
            return HttpResponse::build(StatusCode::UNPROCESSABLE_ENTITY)
                .json(HttpValidationError { detail: vec![fault] });
        }
        Code::Unauthorized => "authentication_failed",
        Code::Forbidden => "insufficient_access",
        Code::Internal => "server_error",
        _ => code,
    };
    let mut response = HttpResponse::Ok().json(HttpErrorOut { code, detail });
    problem::mark(&mut response, error);
    response
}

/// A field that `ops` has named, as Svix names it.
fn renamed(field: &str) -> String {
    let (outer, inner) = field.strip_prefix("application.").map_or(("", field), |inner| ("application.", inner));
    let (name, rest) = inner.split_at(inner.find(['.', '[']).unwrap_or(inner.len()));
    let name = match name {
        "data" => "payload",
        "displayName" => "name",
        "eventFilters" => "eventTypes",
        "expiresInSeconds" => "expiry",
        "externalId" => "eventId",
        "graceSeconds" => "gracePeriodSeconds",
        "rateLimitPerSecond" => "throttleRate",
        "schema" => "schemas",
        "type" => "eventType",
        same => same,
    };
    format!("{outer}{name}{rest}")
}

fn location(error: &Error) -> Vec<String> {
    // serde places a missing field at the object that lacks it.
    let missing = error.detail.strip_prefix("missing field `").and_then(|rest| rest.split('`').next());
    let field = error.field.as_deref().unwrap_or_default();
    let steps = field.split(['.', '[', ']']).filter(|step| !step.is_empty()).chain(missing);
    let part = match steps.clone().next() {
        Some(QUERY) => None,
        Some("Idempotency-Key") => Some("header"),
        _ => Some("body"),
    };
    part.into_iter().chain(steps).map(str::to_owned).collect()
}

pub fn describe(operation: &mut Operation) {
    let invalid = operation.schema::<HttpValidationError>();
    operation.reply(422, Some(("application/json", invalid)));
    let content = json!({"application/json": {"schema": operation.schema::<HttpErrorOut>()}});
    operation.responses.insert("default".to_owned(), json!({"description": "What went wrong.", "content": content}));
}
