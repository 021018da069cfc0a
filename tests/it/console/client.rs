//! A browser without JavaScript: it keeps cookies, reads HTML and submits forms as their pages fill them in.
//!
//! Once it has followed a portal link, `/console` stands for that session's own address, in what it is asked to open and
//! in what it reads. So a test says the same to the staff and to a customer.

use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use hookwell::{
    domain::access::{Caller, Role},
    ops::{Permit, users},
};
use parking_lot::Mutex;
use reqwest::Method;
use scraper::{ElementRef, Html, Selector};
use serde_json::json;

use crate::harness::*;

pub const PASSWORD: &str = "correct horse battery";
pub const SIGN_IN: &str = "/console/sign-in";

pub type Fields = Vec<(String, String)>;

pub struct Client {
    api: Api,
    /// By path and name.
    cookies: Arc<Mutex<BTreeMap<(String, String), String>>>,
    portal: Mutex<Option<String>>,
    header: Option<(&'static str, String)>,
}

/// What [`Client::user`] signs in with.
pub fn email(role: Role) -> String {
    format!("{role}@example.com")
}

/// Returns the user's id.
pub async fn add_user(app: &TestApp, email: &str, role: Role) -> String {
    let permit = Permit::for_instance(app.server().app(), Arc::new(Caller::operator())).unwrap();
    users::create(&permit, email, role, PASSWORD).await.unwrap().id.to_string()
}

pub async fn portal_link(api: &Api, read_only: bool) -> String {
    text(&api.post("T/portal-links", json!({"readOnly": read_only})).await.expect(201)["url"])
}

impl Client {
    pub fn new(api: &Api) -> Self {
        Self { api: api.without_key(), cookies: Arc::default(), portal: Mutex::default(), header: None }
    }

    /// Adds a user and signs in. The first must be an Owner.
    pub async fn user(app: &TestApp, role: Role) -> Self {
        add_user(app, &email(role), role).await;
        Self::signed_in(app, &email(role), PASSWORD).await
    }

    pub async fn signed_in(api: &Api, email: &str, password: &str) -> Self {
        let client = Self::new(api);
        client.sign_in(email, password).await.leads_to("/console");
        client
    }

    /// Follows a new portal link to the tenant of `api`.
    pub async fn customer(api: &Api, read_only: bool) -> Self {
        let client = Self::new(api);
        client.get(&portal_link(api, read_only).await).await.leads_to("/console");
        client
    }

    /// Another browser that has this one's cookies, as they are now.
    pub fn copy(&self) -> Self {
        self.moved_to(&self.api)
    }

    /// The same, for a server that has restarted on another port.
    pub fn moved_to(&self, api: &Api) -> Self {
        let cookies = Arc::new(Mutex::new(self.cookies.lock().clone()));
        Self { cookies, portal: Mutex::new(self.portal()), ..Self::new(api) }
    }

    /// A new tab of this browser.
    pub fn tab(&self) -> Self {
        Self { cookies: self.cookies.clone(), header: self.header.clone(), ..Self::new(&self.api) }
    }

    /// The address of the portal session that this tab is in.
    pub fn portal(&self) -> Option<String> {
        self.portal.lock().clone()
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        Self { header: Some((name, value.to_owned())), ..self.copy() }
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Page {
        self.submit(SIGN_IN, &[("email", email), ("password", password)]).await
    }

    pub async fn is_signed_in(&self) -> bool {
        !self.get("/console").await.asks_to_sign_in()
    }

    /// The token that this browser's forms carry.
    pub async fn csrf(&self) -> (String, String) {
        let page = self.get(if self.is_signed_in().await { "/console/no-such-page" } else { SIGN_IN }).await;
        ("_csrf".to_owned(), page.attributes("[name=_csrf]", "value").remove(0))
    }

    /// `address` is a path, or a link that the server printed.
    pub async fn get(&self, address: &str) -> Page {
        self.send(Method::GET, address, &[]).await
    }

    /// A page that must exist.
    pub async fn open(&self, address: &str) -> Page {
        self.get(address).await.has_status(200)
    }

    /// Opens a page, types over some fields of its form, and submits it.
    pub async fn submit(&self, address: &str, typed: &[(&str, &str)]) -> Page {
        self.send(Method::POST, address, &self.open(address).await.filled(typed)).await
    }

    pub async fn send(&self, method: Method, address: &str, fields: &[(String, String)]) -> Page {
        let asked = format!("{method} {address}");
        let path = address.split_once("://").filter(|_| !address.starts_with('/'));
        let path = path.map_or(address, |(_, rest)| &rest[rest.find('/').unwrap()..]);
        let path = match (self.portal(), path.strip_prefix("/console")) {
            (Some(portal), Some(rest)) if !SHARED.iter().any(|shared| path.starts_with(shared)) => portal + rest,
            _ => path.to_owned(),
        };
        let jar = self.cookies.lock().clone();
        let cookies: Vec<_> =
            jar.into_iter().filter(|((under, _), _)| path.starts_with(under)).map(|(_, pair)| pair).collect();
        let mut call = self.api.call(method, &path);
        if let Some((name, value)) = &self.header {
            call = call.header(name, value);
        }
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let mut reply = call.header("cookie", &cookies.join("; ")).body(body).await;
        if let Some(portal) =
            reply.header("location").filter(|to| path.starts_with(SHARED[0]) && to.starts_with("/portal/"))
        {
            *self.portal.lock() = Some(portal.to_owned());
        }
        if let Some(portal) = self.portal() {
            as_the_console(&mut reply, &portal, &asked);
        }
        let page = Page { asked, html: Html::parse_document(&reply.text), reply };
        for cookie in page.cookies() {
            let (name, pair) = (cookie.split('=').next().unwrap(), cookie.split(';').next().unwrap());
            let under = cookie.split("; ").find_map(|part| part.strip_prefix("Path=")).unwrap();
            self.cookies.lock().insert((under.to_owned(), name.to_owned()), pair.to_owned());
        }
        page
    }
}

/// What customers too reach under `/console`.
const SHARED: [&str; 3] = ["/console/portal/", "/console/static/", "/console/brand/"];

/// Makes sure first that nothing leads the customer out of their session.
fn as_the_console(reply: &mut Reply, portal: &str, asked: &str) {
    let location = reply.header("location").map(str::to_owned);
    let links = reply.text.split("=\"").chain(location.as_deref()).filter(|link| link.starts_with("/console"));
    for link in links {
        assert!(SHARED.iter().any(|shared| link.starts_with(shared)), "{asked} leads out of the portal: {link:.80}");
    }
    reply.text = reply.text.replace(portal, "/console");
    if let Some(location) = location {
        reply.headers.insert("location", location.replace(portal, "/console").parse().unwrap());
    }
}

pub struct Page {
    pub asked: String,
    reply: Reply,
    html: Html,
}

impl Deref for Page {
    type Target = Reply;

    fn deref(&self) -> &Reply {
        &self.reply
    }
}

impl Page {
    #[track_caller]
    pub fn has_status(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{} says {:?}", self.asked, self.words("main"));
        self
    }

    /// Asserts a redirect, and returns its address.
    #[track_caller]
    pub fn location(self) -> String {
        self.has_status(303).header("location").unwrap().to_owned()
    }

    #[track_caller]
    pub fn leads_to(self, address: &str) {
        assert_eq!(self.location(), address);
    }

    /// Or, in the portal, to get a new link.
    pub fn asks_to_sign_in(&self) -> bool {
        let has_ended = !self.select("[data-ended=session]").is_empty();
        has_ended || self.header("location").is_some_and(|location| location.starts_with(SIGN_IN))
    }

    #[track_caller]
    pub fn shows(self, words: &str) -> Self {
        assert!(self.words("main").contains(words), "{} lacks {words:?} in {:?}", self.asked, self.words("main"));
        self
    }

    /// Not even in an attribute.
    #[track_caller]
    pub fn lacks(self, text: &str) -> Self {
        assert!(!self.text.contains(text), "{} has {text:?}", self.asked);
        self
    }

    pub fn cookies(&self) -> Vec<&str> {
        self.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap()).collect()
    }

    pub fn select(&self, selector: &str) -> Vec<ElementRef<'_>> {
        self.html.select(&Selector::parse(selector).unwrap()).collect()
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.select(selector).iter().filter_map(|element| element.attr(name)).map(str::to_owned).collect()
    }

    /// The text of all that matches, with white space collapsed as a browser would.
    pub fn words(&self, selector: &str) -> String {
        let text: String = self.select(selector).iter().flat_map(|element| element.text().chain([" "])).collect();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// What the page's one form would send, with `typed` in place of its fields of the same names.
    #[track_caller]
    pub fn filled(&self, typed: &[(&str, &str)]) -> Fields {
        for (name, _) in typed {
            assert!(!self.select(&format!("main [name='{name}']")).is_empty(), "{} has no field {name}", self.asked);
        }
        let controls = self.select("main form[method=post] :is(input, textarea, select)[name]");
        let given =
            controls.into_iter().filter_map(|control| Some((control.attr("name")?.to_owned(), value(control)?)));
        let kept = given.filter(|(name, _)| typed.iter().all(|(other, _)| other != name));
        kept.chain(typed.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))).collect()
    }
}

/// `None` for a box that is not ticked.
pub fn value(control: ElementRef) -> Option<String> {
    let source = match (control.value().name(), control.attr("type")) {
        ("textarea", _) => return Some(control.text().collect()),
        ("select", _) => {
            let selected = control.child_elements().find(|option| option.attr("selected").is_some());
            selected.or_else(|| control.child_elements().next())?
        }
        (_, Some("checkbox" | "radio")) => control.attr("checked").map(|_| control)?,
        _ => control,
    };
    Some(source.attr("value").unwrap_or_default().to_owned())
}
