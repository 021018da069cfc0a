//! What a handler can answer with.

use actix_web::{HttpResponse, http::StatusCode};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::operation::Operation;

pub trait Reply: 'static {
    fn respond(self) -> HttpResponse;

    fn describe(operation: &mut Operation);
}

pub struct Json<T, const STATUS: u16 = 200>(pub T);
pub type Created<T> = Json<T, 201>;
pub type Accepted<T> = Json<T, 202>;

impl<T: Serialize + ToSchema + 'static, const STATUS: u16> Reply for Json<T, STATUS> {
    fn respond(self) -> HttpResponse {
        HttpResponse::build(StatusCode::from_u16(STATUS).expect("the aliases above are statuses")).json(self.0)
    }

    fn describe(operation: &mut Operation) {
        let schema = operation.schema::<T>();
        operation.reply(STATUS, Some(("application/json", schema)));
    }
}

/// 204.
impl Reply for () {
    fn respond(self) -> HttpResponse {
        HttpResponse::NoContent().finish()
    }

    fn describe(operation: &mut Operation) {
        operation.reply(204, None);
    }
}

pub struct OpenMetrics(pub String);

impl Reply for OpenMetrics {
    fn respond(self) -> HttpResponse {
        HttpResponse::Ok().content_type("application/openmetrics-text; version=1.0.0; charset=utf-8").body(self.0)
    }

    fn describe(operation: &mut Operation) {
        operation.reply(200, Some(("application/openmetrics-text", json!({"type": "string"}))));
    }
}
