//! The name and looks that customers see, with a preview.

use actix_web::http::header::{self, HeaderValue};
use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        pages::ADMIN,
        policy,
        router::{PageRouter, Response},
    },
    domain::{
        branding::{Brand, BrandingInput},
        error::Error,
    },
    ops::{branding, precondition::Subject},
};

const ADDRESS: &str = "/console/settings/branding";

pub fn routes(router: &mut PageRouter) {
    router.edit("/settings/branding", ADMIN, |_| Ok(Subject::Branding), show, save);
}

#[derive(Template)]
#[template(path = "settings/branding.html")]
struct Editor<'a> {
    page: Frame,
    form: &'a Form,
    brand: Brand,
}

async fn show(context: &mut RequestContext) -> Response {
    let brand = branding::brand(&context.app).await?;
    if !context.is_submission() {
        context.form.set_all("name", &brand.name);
        context.form.set_all("accentColor", brand.accent_color);
        context.form.set_all("supportUrl", &brand.support_url);
    }
    let mut page = render(&Editor { page: Frame::new(context).await?, form: &context.form, brand })?;
    // The preview shows a logo that has not been saved yet.
    let policy = format!("{}; img-src 'self' data:", policy::content_security(&[]));
    page.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::try_from(policy).map_err(Error::internal)?);
    Ok(page)
}

async fn save(context: &mut RequestContext) -> Response {
    let form = &context.form;
    let input = BrandingInput {
        name: Some(form.text("name")),
        logo: form.text("logo").map(Some).or(form.is_checked("removeLogo").then_some(None)),
        accent_color: Some(form.parsed("accentColor", "a colour in hexadecimal, such as #5b3df5")?),
        support_url: Some(form.text("supportUrl")),
    };
    branding::put(&context.permit()?, input).await?;
    context.done(ADDRESS, "The brand is saved. Customers see it from their next page.")
}
