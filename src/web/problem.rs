//! Errors as RFC 9457 problem details, and as log lines.

use actix_web::{
    HttpMessage, HttpRequest, HttpResponse,
    http::{StatusCode, header},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::correlation::CorrelationId;
use crate::domain::error::{Code, Error};

/// What the log calls a request's route, where actix did not match it.
pub struct RoutePattern(pub &'static str);

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    /// The status's phrase.
    pub title: &'static str,
    pub status: u16,
    /// Names the field and the fix.
    pub detail: String,
    /// Stable across releases.
    #[schema(example = "invalid_request")]
    pub code: &'static str,
    /// Also in the server's log.
    pub correlation_id: String,
}

impl Problem {
    /// Logs the error, and returns what the caller may see of it.
    pub fn report(request: &HttpRequest, error: &Error) -> Self {
        let (status, code) = (error.code.status(), <&str>::from(error.code));
        let correlation_id = CorrelationId::of(request).to_string();
        // The pattern rather than the path, and for a refusal not its detail: those can quote a secret.
        let noted = request.extensions().get::<RoutePattern>().map(|pattern| pattern.0.to_owned());
        let (method, route) = (request.method().as_str(), noted.or_else(|| request.match_pattern()));
        let detail = if error.code == Code::Internal {
            tracing::error!(correlation_id = %correlation_id, method, route, status, code, %error, "request failed");
            "Hookwell failed, and nothing was changed. Its log has the cause, under this correlation id.".to_owned()
        } else {
            tracing::info!(correlation_id = %correlation_id, method, route, status, code, "request refused");
            error.to_string()
        };
        let title = status_code(status).canonical_reason().unwrap_or_default();
        Self { title, status, detail, code, correlation_id }
    }
}

fn status_code(status: u16) -> StatusCode {
    StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

pub fn respond(request: &HttpRequest, error: &Error) -> HttpResponse {
    let problem = Problem::report(request, error);
    let mut response = HttpResponse::build(status_code(problem.status));
    match error.code {
        Code::Unauthorized => response.insert_header((header::WWW_AUTHENTICATE, "Bearer")),
        Code::Overloaded | Code::Throttled => response.insert_header((header::RETRY_AFTER, "1")),
        Code::StorageFailing => response.insert_header((header::RETRY_AFTER, "5")),
        Code::RequestTimeout => response.force_close(),
        _ => &mut response,
    };
    response.content_type("application/problem+json").json(problem)
}
