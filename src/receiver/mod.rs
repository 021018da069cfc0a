//! A receiver that verifies deliveries as the manual says to. It is behind `hookwell listen` and the demo.

mod seen;
mod verify;

use std::net::TcpListener;

use actix_web::{HttpRequest, HttpResponse, HttpServer, dev::Server, web};
use bytes::Bytes;
pub use seen::Seen;
pub use verify::{Rejection, VerifiedEvent, verify};

/// More than the largest body that Hookwell sends.
const MAX_BODY_BYTES: usize = 64 << 20;

/// Answers every request on `listener` with `handler`. Runs when awaited.
pub fn serve<F: Future<Output = HttpResponse> + 'static>(
    listener: TcpListener,
    handler: impl Fn(HttpRequest, Bytes) -> F + Clone + Send + 'static,
) -> std::io::Result<Server> {
    let server = HttpServer::new(move || {
        actix_web::App::new()
            .app_data(web::PayloadConfig::new(MAX_BODY_BYTES))
            .default_service(web::to(handler.clone()))
    });
    Ok(server.workers(1).disable_signals().listen(listener)?.run())
}
