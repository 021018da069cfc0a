//! Gives each request an id, which is in its reply and in every line logged about it.

use std::fmt;

use actix_web::{
    HttpMessage, HttpRequest,
    body::MessageBody,
    dev::{ServiceRequest, ServiceResponse},
    http::header::HeaderName,
    middleware::Next,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct CorrelationId(u64);

impl CorrelationId {
    pub fn of(request: &HttpRequest) -> Self {
        request.extensions().get().copied().unwrap_or_default()
    }
}

impl fmt::Display for CorrelationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "req_{:016x}", self.0)
    }
}

pub async fn middleware(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> actix_web::Result<ServiceResponse<impl MessageBody>> {
    let id = CorrelationId(rand::random());
    request.extensions_mut().insert(id);
    let mut response = next.call(request).await?;
    response.headers_mut().insert(HeaderName::from_static("x-correlation-id"), id.to_string().try_into()?);
    Ok(response)
}
