//! One request to the console: who made it, what they typed, and the ways to answer.

use std::{str::FromStr, sync::Arc, time::Duration};

use actix_web::{
    HttpRequest, HttpResponse,
    http::{Method, header},
    web::Payload,
};
use subtle::ConstantTimeEq;

use super::{
    ROOT,
    cookies::{Cookies, Name},
    form::{Form, SEEN},
    portal::address::PortalAddress,
    view::words,
};
use crate::{
    app::App,
    crypto::digest::{random_token, short_hash},
    domain::{
        access::{Caller, Right},
        error::{Code, Error, Result},
        portal,
        user::Person,
    },
    ops::{
        IdempotencyKey, Permit, TenantPermit,
        permit::{Need, ReadWebhooks},
        precondition::{Difference, Observation, Precondition, Subject},
        sessions::{self, Session},
    },
    sharing::Party,
    web::{
        self,
        body::{self, Content},
        inbound::Connection,
        problem::Problem,
    },
};

/// Room for an email and the longest password, percent-encoded.
const SIGNED_OUT_BODY_BYTES: usize = 32 * 1024;

/// Room for the largest file that the API takes, percent-encoded.
const FILE_BODY_BYTES: usize = 3 * body::MAX_BYTES;

const FLASH_LIFE: Duration = Duration::from_mins(1);

/// Who may use a route. `ops` checks again; this also keeps people from forms that they could not submit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Anyone,
    /// Someone signed in who has this right, and is granted the path's `{tenantId}`.
    Needs(Right),
}

pub type Response = Result<HttpResponse>;

pub struct RequestContext {
    pub app: App,
    pub request: HttpRequest,
    /// The query or, in a submission, the body.
    pub form: Form,
    pub person: Option<Person>,
    pub cookies: Cookies,
    /// The message that the request before this one left.
    pub flash: Option<String>,
    token: String,
    /// Whether `form` holds what was typed on one of our own pages. Another site's words are not shown as the reader's.
    is_typed_here: bool,
    idempotency_key: Option<IdempotencyKey>,
    precondition: Option<Arc<Precondition>>,
    _body: Option<body::Room>,
}

impl RequestContext {
    pub fn new(request: HttpRequest) -> Self {
        let mut cookies = Cookies::new(&request);
        let token = cookies.get(Name::Session).unwrap_or_else(|| {
            let token = random_token("");
            // Another site's POST comes without the cookie, and must not be able to replace it.
            if request.method() == Method::GET && PortalAddress::of(&request).is_none() {
                cookies.set(Name::Session, &token, None);
            }
            token
        });
        // A page that refreshes itself in another tab must not take the message.
        let flash = cookies.get(Name::Flash).filter(|_| !request.headers().contains_key("hookwell-refresh"));
        Self {
            app: web::app(&request).clone(),
            form: Form::parse(request.query_string().as_bytes(), hex::encode(short_hash([b"csrf", token.as_bytes()]))),
            person: None,
            flash,
            cookies,
            token,
            is_typed_here: false,
            idempotency_key: None,
            precondition: None,
            _body: None,
            request,
        }
    }

    pub async fn admit(&mut self, access: Access) -> Result<()> {
        // A page that can be framed is never the staff's, however their cookie came to it.
        let is_admitted = |person: &Person| self.link_id().is_none() || matches!(person, Person::Customer { .. });
        self.person = sessions::person(&self.app, &self.token).await?.filter(is_admitted);
        Connection::of(&self.request).set_party(match &self.person {
            Some(Person::User(_)) => Party::Instance,
            Some(Person::Customer { tenant_id, .. }) => self.permit_for::<ReadWebhooks>(tenant_id).await?.party(),
            None => Party::Anonymous,
        });
        let Access::Needs(right) = access else { return Ok(()) };
        let caller = self.caller()?;
        caller.require(right)?;
        match self.request.match_info().get("tenantId") {
            Some(tenant_id) if !caller.is_granted(tenant_id) => {
                Err(Error::new(Code::Forbidden, "The link that you signed in with is for another tenant."))
            }
            _ => Ok(()),
        }
    }

    /// False when it is time to fill a form with what is stored: when it is first shown, or has proved stale.
    pub fn is_submission(&self) -> bool {
        self.request.method() == Method::POST && !self.form.is_filling()
    }

    pub async fn read_submission(&mut self, payload: Payload, takes_file: bool) -> Result<()> {
        let limit = match self.person {
            Some(Person::User(_)) if takes_file => FILE_BODY_BYTES,
            // Percent-encoding can triple an event's data.
            Some(Person::User(_)) => (4 * self.app.config.max_payload_bytes).clamp(4 << 20, body::MAX_BYTES),
            Some(Person::Customer { .. }) => portal::MAX_BODY_BYTES,
            None => SIGNED_OUT_BODY_BYTES,
        };
        let (uri, csrf_token) = (self.request.uri().clone(), self.form.csrf_token().to_owned());
        let parse = move |bytes: &[u8]| {
            let form = Form::parse(bytes, csrf_token);
            let request = [uri.path().as_bytes(), uri.query().unwrap_or_default().as_bytes(), bytes];
            let idempotency_key = form.text("_once").map(|key| IdempotencyKey::new(&key, request)).transpose();
            Ok((form, idempotency_key))
        };
        let ((form, idempotency_key), room) = body::read(&self.request, payload, Content::Form, limit, parse)
            .await
            .map_err(|error| match error.code {
                Code::PayloadTooLarge => too_large(limit),
                _ => error,
            })?;
        (self.form, self._body) = (form, room);

        // The browser's own word also stops a sibling subdomain, which could have planted a cookie of its choosing.
        let site = self.request.headers().get("sec-fetch-site");
        let is_from_here = site.is_none_or(|site| site == "same-origin" || site == "none");
        let has_token = bool::from(self.form.value("_csrf").as_bytes().ct_eq(self.form.csrf_token().as_bytes()));
        self.is_typed_here = site.is_some_and(|site| site == "same-origin") || (is_from_here && has_token);
        if !is_from_here {
            return Err(out_of_date());
        }
        if !has_token {
            return Err(self.dropped_cookie().unwrap_or_else(out_of_date));
        }
        self.idempotency_key = idempotency_key?;
        Ok(())
    }

    /// Under an https public URL the cookie is `Secure`, so a form that was opened over plain HTTP comes without it.
    fn dropped_cookie(&self) -> Option<Error> {
        let public_url = self.app.config.public_url.as_ref().filter(|url| url.scheme() == "https")?;
        // Any client can forge the headers that this is read from, but it decides only the wording.
        let came_by_https = self.request.connection_info().scheme() == "https";
        let detail = format!(
            "Your browser sent no cookie with this form. The cookie is marked Secure, so a browser drops it on a page \
             that was opened over plain HTTP. Open the same page at {} instead.",
            public_url.origin().ascii_serialization()
        );
        (!came_by_https && self.cookies.get(Name::Session).is_none()).then(|| Error::new(Code::Forbidden, detail))
    }

    /// Of the link that began the session, on a page of the portal.
    pub fn link_id(&self) -> Option<&str> {
        PortalAddress::of(&self.request).map(|address| address.link_id)
    }

    /// What this reader's addresses start with.
    pub fn root(&self) -> String {
        PortalAddress::of(&self.request).map_or_else(|| ROOT.to_owned(), |address| address.root())
    }

    /// An address of the console, as this reader reaches it.
    pub fn local(&self, address: &str) -> String {
        rooted(&self.root(), address)
    }

    /// By label, for a page that cannot show the form again.
    pub fn typed(&self) -> Vec<(String, String)> {
        if self.is_typed_here { self.form.typed() } else { Vec::new() }
    }

    pub fn is_customer(&self) -> bool {
        matches!(self.person, Some(Person::Customer { .. }))
    }

    /// Has the form carry `subject` as it is now. This comes before the handler reads it, so a change between the two
    /// can cause a needless refusal, but never a lost edit.
    pub async fn begin_editing(&mut self, subject: &Subject) -> Result<()> {
        if let Some(now) = subject.observe(&self.app, &*self.caller()?).await? {
            self.form.begin_filling(&now.seal(&self.app)?);
        }
        Ok(())
    }

    /// Makes this submission's change depend on `subject` being as the form saw it.
    pub fn expect_unchanged(&mut self, subject: Subject) -> Result<()> {
        let seen = self.form.text(SEEN).map(|sealed| Observation::open(&self.app, &sealed).ok_or_else(out_of_date));
        self.precondition = seen.transpose()?.map(|seen| Arc::new(Precondition { subject, seen }));
        Ok(())
    }

    /// After a refusal: brings the form up to date with what others did to its subject, or says that it is gone.
    pub async fn catch_up(&mut self, refusal: &Error) -> Result<()> {
        let Some(Precondition { subject, seen }) = self.precondition.as_deref() else { return Ok(()) };
        let now = subject.observe(&self.app, &*self.caller()?).await?.ok_or_else(|| subject.deleted())?;
        let differences = seen.differences(&now);
        if refusal.code == Code::Conflict && !differences.is_empty() {
            self.form.begin_refilling(&now.seal(&self.app)?);
            let is_customer = self.is_customer();
            let shown = |difference: Difference| if is_customer { difference.for_customer() } else { Some(difference) };
            self.form.differences = differences.into_iter().filter_map(shown).collect();
        }
        Ok(())
    }

    /// With advice that this reader can follow.
    pub fn worded_for_reader(&self, error: Error) -> Error {
        if self.is_customer() { portal::for_customer(error) } else { error }
    }

    /// Has the page show why what was typed will not do.
    pub fn refuse(&mut self, error: Error) {
        Problem::report(&self.request, &error);
        self.form.refuse(match error.code {
            Code::IdempotencyKeyReused => Error::new(
                error.code,
                "This form was already submitted, with other values. Submit it again if you mean to.",
            ),
            _ => self.worded_for_reader(error),
        });
    }

    /// A parameter of the path.
    pub fn param(&self, name: &str) -> &str {
        self.request.match_info().get(name).unwrap_or_default()
    }

    /// The `{id}` of the path.
    pub fn id<T: FromStr<Err = Error>>(&self) -> Result<T> {
        self.param("id").parse()
    }

    /// The query, also in a submission: a confirmation posts back to the address that says what it is about.
    pub fn query(&self) -> Form {
        Form::parse(self.request.query_string().as_bytes(), String::new())
    }

    /// An address within the path's tenant.
    pub fn at(&self, rest: &str) -> String {
        self.local(&tenant_path(self.param("tenantId"), rest))
    }

    pub fn caller(&self) -> Result<Arc<Caller>> {
        let person = self.person.as_ref().ok_or_else(|| Error::new(Code::Unauthorized, "Sign in first."))?;
        Ok(Arc::new(person.caller()))
    }

    /// For the instance. Like the next, it carries the form's key, so that submitting twice does it once, and what
    /// the form saw, so that a stale one does nothing.
    pub fn permit<N: Need>(&self) -> Result<Permit<N>> {
        let permit = Permit::for_instance(&self.app, self.caller()?)?;
        Ok(permit.idempotency_key(self.idempotency_key.clone()).only_if(self.precondition.clone()))
    }

    /// For the path's tenant.
    pub async fn tenant<N: Need>(&self) -> Result<TenantPermit<N>> {
        self.permit_for(self.param("tenantId")).await
    }

    pub async fn permit_for<N: Need>(&self, tenant_id: &str) -> Result<TenantPermit<N>> {
        let permit = Permit::for_tenant(&self.app, self.caller()?, tenant_id).await?;
        Ok(permit.idempotency_key(self.idempotency_key.clone()).only_if(self.precondition.clone()))
    }

    /// Ends a submission that worked: the next page says `message`.
    pub fn done(&mut self, location: &str, message: &str) -> Response {
        self.cookies.set(Name::Flash, &format!("{message:.300}"), Some(FLASH_LIFE));
        redirect(location)
    }

    /// Ends the repeat of a submission whose reply was a credential, which has stopped working since.
    pub fn no_longer_works(&mut self, location: &str, what: &str) -> Response {
        self.done(location, &format!("That {what} is no longer in use, so it is not shown again."))
    }

    /// The token is always new, so one that was planted in the browser beforehand is worth nothing.
    pub async fn begin_session(&mut self, session: Session) -> Result<()> {
        self.end_session().await?;
        self.cookies.set(Name::Session, &session.token, Some(session.expires_at.since(self.app.clock.now())));
        Ok(())
    }

    pub async fn end_session(&mut self) -> Result<()> {
        match self.person.take() {
            Some(_) => sessions::sign_out(&self.app, &self.token).await,
            None => Ok(()),
        }
    }
}

fn too_large(limit: usize) -> Error {
    let size = words::bytes(limit as u64);
    let detail = format!("The form is over {size} as a browser sends it, which can be three times what was typed.");
    Error::new(Code::PayloadTooLarge, format_args!("{detail} Nothing was saved. Go back, and shorten it."))
}

fn out_of_date() -> Error {
    let detail = "This form is out of date, or came from another site. Go back, reload the page and try again.";
    Error::new(Code::Forbidden, detail)
}

/// Moves an address of the console to `root`.
pub fn rooted(root: &str, address: &str) -> String {
    address.strip_prefix(ROOT).map_or_else(|| address.to_owned(), |rest| format!("{root}{rest}"))
}

/// In the console. A page that customers see passes it through `local`.
pub fn tenant_path(tenant_id: &str, rest: &str) -> String {
    format!("/console/t/{tenant_id}{rest}")
}

pub fn redirect(location: &str) -> Response {
    Ok(HttpResponse::SeeOther().insert_header((header::LOCATION, location)).finish())
}

pub fn render(template: &impl askama::Template) -> Response {
    Ok(HttpResponse::Ok().content_type("text/html; charset=utf-8").body(template.render().map_err(Error::internal)?))
}

/// JSON as it is, byte for byte.
pub fn raw_json(json: impl Into<String>) -> Response {
    Ok(HttpResponse::Ok().content_type("application/json").body(json.into()))
}
