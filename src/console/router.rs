//! The table of routes, and what every request goes through on its way to a handler.
//!
//! No handler checks a session or a CSRF token, so none can forget to.

use std::rc::Rc;

use actix_web::{
    HttpRequest, HttpResponse,
    guard::{Guard, fn_guard},
    http::{Method, StatusCode},
    web::{self, Payload, ServiceConfig},
};
use futures_util::{FutureExt, future::LocalBoxFuture};

// A page needs these to declare its routes.
use super::portal::unsubscribe;
pub use super::{
    ROOT,
    context::{Access, Response},
};
use super::{context::RequestContext, entrance, failure};
use crate::{
    domain::{
        access::Right,
        error::{Code, Error, Result},
    },
    ops::precondition::Subject,
    web::problem,
};

pub struct PageRoute {
    pub method: Method,
    /// In full, with parameters in braces.
    pub path: String,
    pub access: Access,
    takes_file: bool,
    handler: Handler,
}

#[derive(Default)]
pub struct PageRouter {
    /// Tried in this order, so fixed words come before `{id}`.
    pub routes: Vec<PageRoute>,
}

/// One type for all, or the binary would hold a copy of [`serve`] and of actix's plumbing for each route.
type Handler = Rc<dyn Fn(&mut RequestContext) -> LocalBoxFuture<Response>>;

fn boxed(handler: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static) -> Handler {
    Rc::new(move |context| async move { handler(context).await }.boxed_local())
}

impl PageRouter {
    /// `path` follows `/console`. A leading `T` stands for `/t/{tenantId}`.
    pub(super) fn get(
        &mut self,
        path: &str,
        access: Access,
        show: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
    ) {
        self.add(Method::GET, path, access, boxed(show));
    }

    /// A button that has no page of its own.
    pub(super) fn post(
        &mut self,
        path: &str,
        access: Access,
        act: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
    ) {
        self.add(Method::POST, path, access, boxed(act));
    }

    /// A page with a form that posts back to it. If `submit` is refused, `show` runs again with what was typed and why.
    pub(super) fn form(
        &mut self,
        path: &str,
        access: Access,
        show: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
        submit: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
    ) {
        self.add_form(path, access, boxed(show), boxed(submit));
    }

    /// A form into which a user puts a whole file, and which therefore takes a larger body.
    pub(super) fn file_form(
        &mut self,
        path: &str,
        access: Access,
        show: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
        submit: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
    ) {
        self.form(path, access, show, submit);
        self.routes.last_mut().expect("the form's POST was just added").takes_file = true;
    }

    /// A form that edits or deletes `subject`. If that changes while the form is open, `submit` changes nothing, and
    /// `show` runs again with the differences. Neither has to do anything for this.
    pub(super) fn edit(
        &mut self,
        path: &str,
        access: Access,
        subject: fn(&RequestContext) -> Result<Subject>,
        show: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
        submit: impl AsyncFn(&mut RequestContext) -> Response + Copy + 'static,
    ) {
        let show = async move |context: &mut RequestContext| {
            if context.request.method() != Method::POST {
                context.begin_editing(&subject(context)?).await?;
            }
            show(context).await
        };
        let submit = async move |context: &mut RequestContext| {
            context.expect_unchanged(subject(context)?)?;
            submit(context).await
        };
        self.add_form(path, access, boxed(show), boxed(submit));
    }

    fn add_form(&mut self, path: &str, access: Access, show: Handler, submit: Handler) {
        self.add(Method::GET, path, access, show.clone());
        let both: Handler = Rc::new(move |context| {
            let (submit, show) = (submit.clone(), show.clone());
            async move { submit_or_show(context, &submit, &show).await }.boxed_local()
        });
        self.add(Method::POST, path, access, both);
    }

    fn add(&mut self, method: Method, path: &str, access: Access, handler: Handler) {
        let path = path
            .strip_prefix('T')
            .map_or_else(|| format!("{ROOT}{path}"), |rest| format!("{ROOT}/t/{{tenantId}}{rest}"));
        self.routes.push(PageRoute { method, path, access, takes_file: false, handler });
    }

    /// Into a scope at [`ROOT`].
    pub(super) fn mount(self, config: &mut ServiceConfig) {
        // It is outside the table, since it has neither a session nor a CSRF token.
        config.route(unsubscribe::ROUTE, web::to(unsubscribe::respond));
        self.mount_with(config, Access::Anyone, Access::Anyone);
    }

    /// Into the portal's scope. There the staff's ways in are closed, and nothing is shown without a session.
    pub(super) fn mount_for_customers(self, config: &mut ServiceConfig) {
        self.mount_with(config, Access::Needs(Right::Inspect), Access::Needs(Right::ReadWebhooks));
    }

    fn mount_with(self, config: &mut ServiceConfig, to_ways_in: Access, to_unknown: Access) {
        for PageRoute { method, path, access, takes_file, handler } in self.routes {
            let access = if access == Access::Anyone { to_ways_in } else { access };
            config.route(&path[ROOT.len()..], service(access, takes_file, handler).guard(answering(method)));
        }
        let no_such_page =
            async |_: &mut RequestContext| Err(Error::new(Code::NotFound, "There is no page at this address."));
        config.default_service(service(to_unknown, false, boxed(no_such_page)));
    }
}

async fn submit_or_show(context: &mut RequestContext, submit: &Handler, show: &Handler) -> Response {
    let reply = submit(context).await;
    let Err(error) = reply else { return reply };
    context.catch_up(&error).await?;
    if !is_worth_resubmitting(&error) {
        return Err(error);
    }
    context.refuse(error);
    show(context).await
}

/// Whether the form can succeed once it is corrected, or later.
fn is_worth_resubmitting(error: &Error) -> bool {
    match error.code {
        Code::Unauthorized | Code::Forbidden | Code::Internal => false,
        Code::NotFound => error.field.is_some(),
        _ => true,
    }
}

/// HTTP asks for HEAD wherever there is GET, and uptime checks use it. actix drops the body.
pub(super) fn answering(method: Method) -> impl Guard {
    fn_guard(move |request| match &request.head().method {
        &Method::HEAD => method == Method::GET,
        asked => method == asked,
    })
}

fn service(access: Access, takes_file: bool, handler: Handler) -> actix_web::Route {
    web::to(move |request, payload| serve(request, payload, access, takes_file, handler.clone()))
}

async fn serve(
    request: HttpRequest,
    payload: Payload,
    access: Access,
    takes_file: bool,
    handler: Handler,
) -> HttpResponse {
    let mut context = RequestContext::new(request);
    let reply = async {
        // Who is asking is settled before a byte of the body is read.
        if let Err(refusal) = context.admit(access).await {
            // Someone whose session has ended is shown what they typed, as far as a stranger's form is ever read.
            if refusal.code == Code::Unauthorized && context.is_submission() {
                context.read_submission(payload, false).await.ok();
            }
            return Err(refusal);
        }
        if context.is_submission()
            && let Err(refusal) = context.read_submission(payload, takes_file).await
        {
            return entrance::answer_if_done(&mut context, refusal);
        }
        handler(&mut context).await
    };
    let mut response = match reply.await {
        Ok(response) => response,
        Err(error) => failure::respond(&mut context, &error).await,
    };
    if let Some(error) = context.form.error().filter(|_| response.status() == StatusCode::OK) {
        problem::mark(&mut response, error);
    }
    context.cookies.write(&mut response);
    response
}
