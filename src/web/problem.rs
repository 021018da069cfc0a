//! Errors as RFC 9457 problem details, and as log lines.

use actix_web::{
    HttpMessage, HttpRequest, HttpResponse,
    http::{ConnectionType, StatusCode, header},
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
    #[schema(value_type = Code)]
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
            "Hookwell failed. Its log has the cause, under this correlation id. If this was a change, it is unknown \
             whether it was made: repeat it with the same Idempotency-Key."
                .to_owned()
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

/// Gives a reply, whether JSON or a page, the status and the headers of the error that it tells of.
pub fn mark(response: &mut HttpResponse, error: &Error) {
    *response.status_mut() = status_code(error.code.status());
    let (name, value) = match error.code {
        Code::Unauthorized => (header::WWW_AUTHENTICATE, "Bearer"),
        Code::Overloaded => (header::RETRY_AFTER, "1"),
        Code::StorageFailing => (header::RETRY_AFTER, "5"),
        Code::Throttled => (header::RETRY_AFTER, "10"),
        Code::RequestTimeout => return response.head_mut().set_connection_type(ConnectionType::Close),
        _ => return,
    };
    response.headers_mut().insert(name, header::HeaderValue::from_static(value));
}

pub fn respond(request: &HttpRequest, error: &Error) -> HttpResponse {
    let mut response =
        HttpResponse::Ok().content_type("application/problem+json").json(Problem::report(request, error));
    mark(&mut response, error);
    response
}
