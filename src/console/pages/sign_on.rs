//! Signing in without a password: through the identity provider, or by a link from the command line.

use askama::Template;

use super::access::sign_in_form;
use crate::{
    console::{
        context::{RequestContext, redirect, render},
        entrance::{enter, return_address},
        form::Form,
        router::{Access, PageRouter, ROOT, Response},
    },
    domain::{
        error::{Code, Error},
        user::{Person, User},
    },
    ops::sign_on::{self, SignOnFlow},
};

/// The page to return to travels in the `state`, whose length providers limit.
const MAX_NEXT_BYTES: usize = 512;

pub fn routes(router: &mut PageRouter) {
    // A link and not a form, which the Content-Security-Policy would keep from leading to another host.
    router.get("/sign-on", Access::Anyone, leave);
    router.get("/sign-on/callback", Access::Anyone, come_back);
    router.form("/sign-in/{token}", Access::Anyone, link_form, enter_by_link);
}

async fn leave(context: &mut RequestContext) -> Response {
    let form = &context.form;
    let next = Some(return_address(form.value("next"))).filter(|next| next.len() <= MAX_NEXT_BYTES).unwrap_or(ROOT);
    match sign_on::begin(&context.app, form.csrf_token(), next, form.uses(&["again"])).await {
        Ok(provider) => redirect(provider.as_str()),
        Err(error) => start_over(context, error).await,
    }
}

async fn come_back(context: &mut RequestContext) -> Response {
    let flow = match SignOnFlow::resume(&context.app, context.form.csrf_token(), context.form.value("state")) {
        Ok(flow) => flow,
        // Another tab has finished first, or the person has gone back a page.
        Err(_) if matches!(context.person, Some(Person::User(_))) => return redirect(ROOT),
        Err(error) => return start_over(context, error).await,
    };
    let next = flow.next.clone();
    let session = match context.form.text("error") {
        Some(code) => {
            Err(Error::new(Code::Forbidden, format!("The identity provider did not sign you in ({code:.60}).")))
        }
        None => sign_on::finish(&context.app, flow, context.form.value("code")).await,
    };
    match session {
        Ok(session) => context.begin_session(session).await.and_then(|()| redirect(&next)),
        Err(error) => {
            context.form.set("next", next);
            start_over(context, error).await
        }
    }
}

async fn start_over(context: &mut RequestContext, error: Error) -> Response {
    if matches!(error.code, Code::NotFound | Code::Internal) {
        return Err(error);
    }
    // Has the provider ask who is signing in. Otherwise it would send the same refused person straight back.
    context.form.set_all("again", (error.code == Code::Forbidden).then_some("on"));
    context.refuse(error);
    sign_in_form(context).await
}

#[derive(Template)]
#[template(path = "access/sign_in_link.html")]
struct SignInLink<'a> {
    form: &'a Form,
    user: User,
}

/// Opening the link does not spend it, since a chat or a terminal may do that to make a preview.
async fn link_form(context: &mut RequestContext) -> Response {
    render(&SignInLink {
        form: &context.form,
        user: sign_on::user_of_link(&context.app, context.param("token")).await?,
    })
}

async fn enter_by_link(context: &mut RequestContext) -> Response {
    let (app, token) = (context.app.clone(), context.param("token").to_owned());
    enter(context, "You are signed in.", async move { sign_on::enter_by_link(&app, &token).await }).await
}
