//! Following a portal link.
//!
//! In another site's frame a browser keeps only partitioned cookies, and some keep none. Whether it does can be learnt
//! only by trying, so the link first sets one and sends the browser back to itself. If the cookie does not come along,
//! the session's token goes in its address instead.

use actix_web::{HttpRequest, HttpResponse, http::Method, web::Path};

use super::{
    address::{FetchDestination, PortalAddress},
    closed,
};
use crate::{
    console::{
        context::{Response, redirect},
        cookies::{Cookies, Name},
    },
    domain::user::Person,
    ops::{portal, sessions},
    web,
};

pub const ROUTE: &str = "/console/portal/{token}";

/// The query of the second request.
const TRIED: &str = "tried";

pub async fn follow(request: HttpRequest, token: Path<String>) -> HttpResponse {
    // A link checker must not spend it.
    if request.method() == Method::HEAD {
        return HttpResponse::Ok().finish();
    }
    let link_id = portal::link_id(&token);
    match enter(&request, &token, &link_id).await {
        Ok(response) => response,
        Err(error) => closed::respond(&request, Some(&link_id), &error, Vec::new()).await,
    }
}

async fn enter(request: &HttpRequest, link_token: &str, link_id: &str) -> Response {
    let (app, link_path) = (web::app(request), ROUTE.replace("{token}", link_token));
    let home = PortalAddress { link_id, token: None };
    let mut at_link = Cookies::under(request, link_path.clone());
    let visit = at_link.get(Name::Visit);
    let visit = visit.as_deref().map(PortalAddress::parse).filter(|visit| visit.link_id == link_id);

    // Reloading the page round a frame opens the frame's first address again.
    if let Some(token) = visit.as_ref().and_then(|visit| visit.token)
        && let Some(Person::Customer { .. }) = sessions::person(app, token).await?
    {
        return redirect(&home.root());
    }
    portal::check_link(app, link_token).await?;

    let may_be_framed =
        !app.config.portal_origins.is_empty() && FetchDestination::of(request) != FetchDestination::Window;
    let keeps_cookies = !may_be_framed || visit.is_some();
    if !keeps_cookies && request.query_string() != TRIED {
        let mut response = redirect(&format!("{link_path}?{TRIED}"))?;
        at_link.set(Name::Visit, link_id, None);
        at_link.write(&mut response);
        return Ok(response);
    }

    let session = portal::enter(app, link_token).await?;
    let with_token = PortalAddress { link_id, token: Some(&session.token) };
    if !keeps_cookies {
        return redirect(&with_token.root());
    }
    let (mut response, mut at_home) = (redirect(&home.root())?, Cookies::under(request, home.root()));
    let life = Some(session.expires_at.since(app.clock.now()));
    at_home.set(Name::Session, &session.token, life);
    at_link.set(Name::Visit, &with_token.segment(), life);
    at_home.write(&mut response);
    at_link.write(&mut response);
    Ok(response)
}
