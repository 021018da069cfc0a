//! `/healthz` and `/readyz`. A dead writer or dispatcher ends the process, so neither has to be asked.

use actix_web::{HttpRequest, HttpResponse};

use crate::domain::error::{Code, Error, Result};

pub fn alive(_: &HttpRequest) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().json(serde_json::json!({"status": "ok"})))
}

pub fn ready(request: &HttpRequest) -> Result<HttpResponse> {
    let app = super::app(request);
    app.store.check_writable()?;
    if app.stopping.is_cancelled() {
        return Err(Error::new(Code::Overloaded, "Hookwell is stopping."));
    }
    alive(request)
}
