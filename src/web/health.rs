//! `/healthz` and `/readyz`. A dead writer or dispatcher ends the process, so neither has to be asked.

use actix_web::{HttpRequest, HttpResponse};

use super::problem;
use crate::domain::error::{Code, Error};

pub async fn alive(_: HttpRequest) -> HttpResponse {
    HttpResponse::Ok().json(serde_json::json!({"status": "ok"}))
}

pub async fn ready(request: HttpRequest) -> HttpResponse {
    let app = super::app(&request);
    match app.store.check_writable() {
        Err(error) => problem::respond(&request, &error),
        Ok(()) if app.stopping.is_cancelled() => {
            problem::respond(&request, &Error::new(Code::Overloaded, "Hookwell is stopping."))
        }
        Ok(()) => alive(request).await,
    }
}
