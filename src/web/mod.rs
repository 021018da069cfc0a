//! HTTP concerns that the API and the console share.

pub mod body;
pub mod correlation;
pub mod health;
pub mod inbound;
pub mod problem;
pub mod throttle;

use actix_web::HttpRequest;

use crate::app::App;

pub fn app(request: &HttpRequest) -> &App {
    request.app_data().expect("the server registers the app")
}
