//! The portal in a frame of another site, with third-party cookies blocked. To a browser, `localhost` and `127.0.0.1`
//! are two sites. So is each name under `.test`, which here leads to loopback too.

use std::{net::TcpListener, path::Path};

use anyhow::ensure;
use serde_json::{Value, json};
use tokio::process::Command;

use super::Browser;
use crate::{console::client::portal_link, harness::*};

impl Browser {
    async fn enter_frame(&self) {
        self.find("iframe").await.enter_frame().await.unwrap();
    }

    async fn leave_frame(&self) {
        self.session.enter_parent_frame().await.unwrap();
    }

    async fn evaluate(&self, expression: &str) -> Value {
        self.session.execute(&format!("return {expression}"), Vec::new()).await.unwrap()
    }

    async fn until_true(&self, expression: &str) {
        eventually(async || {
            ensure!(self.evaluate(expression).await == true, "{expression} is false");
            Ok(())
        })
        .await;
    }

    /// Opens a page of `origin` that has nothing but a frame for `address`, and waits for that to load or be refused.
    async fn frame(&self, origin: &str, address: &str) {
        self.open(origin).await;
        let script = "const frame = Object.assign(document.createElement('iframe'), {width: 1200, height: 1200});
                      frame.onload = () => arguments[1]();
                      frame.src = arguments[0];
                      document.body.append(frame)";
        self.session.execute_async(script, vec![address.into()]).await.unwrap();
        self.enter_frame().await;
    }

    /// The status that the open page can read when it lists the endpoints, or `refused`.
    async fn call_api(&self, api: &Api) -> Value {
        let script = "fetch(arguments[0], {headers: {authorization: `Bearer ${arguments[1]}`}})
                        .then((reply) => reply.status, () => 'refused').then(arguments[2])";
        let arguments = vec![json!(format!("{}/api/v1/tenants/default/webhooks", api.base)), json!(api.key)];
        self.session.execute_async(script, arguments).await.unwrap()
    }
}

/// A site that is one empty page, and its origin under this name.
fn site(name: &str) -> (Receiver, String) {
    let server =
        Receiver::scripted(|_| Answer::response(200, &[("content-type", "text/html")], "<!doctype html><body>"));
    let origin = format!("http://{name}:{}", server.address.port());
    (server, origin)
}

#[tokio::test]
async fn in_the_example_application_a_customer_adds_an_endpoint_reads_a_failure_and_resends() {
    if !has_program("node") {
        return;
    }
    Browser::play(async |browser| {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let origin = format!("http://localhost:{port}");
        let app = TestApp::with(|config| config.portal_origins = vec![origin.clone()]).await;
        let (key, receiver) = (app.new_key(&["webhook:manage"], &[]).await, Receiver::answering(500));
        let mut node = Command::new("node");
        node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/portal.mjs")).env("PORT", port.to_string());
        let mut example = Process::spawn(node.env("HOOKWELL_URL", &app.base).env("HOOKWELL_KEY", key.key.unwrap()));
        example.line(&origin).await;
        browser.sign_in(&app).await;

        browser.open(&origin).await;
        browser.enter_frame().await;
        browser.click("Add endpoint").await;
        browser.fill("URL", &receiver.url()).await;
        browser.click("Add endpoint").await;
        let secret = browser.sees("#secret", "whsec_").await;
        let plain_cookie = "(document.cookie = 'third=party; SameSite=None; Secure', document.cookie)";
        assert_eq!(browser.evaluate(plain_cookie).await, "", "third-party cookies are not blocked");
        assert!(!text(&browser.evaluate("location.pathname").await).contains('.'), "the token is in the address");

        app.publish("order.paid", json!(1)).await;
        app.deliveries("retrying", 1).await;
        browser.find("#places a[href$='/deliveries']").await.click().await.unwrap();
        browser.click("order.paid").await;
        browser.sees("#diagnosis", "500").await;
        browser.evaluate("(document.querySelector('#diagnosis').remove(), location.reload())").await;
        browser.sees("#diagnosis", "500").await;
        receiver.answer(200);
        browser.click("Redrive").await;
        browser.sees("#diagnosis", "Delivered").await;
        receiver.request(2).await.assert_signed("Hookwell-Signature", &[&secret]);
        browser
            .until_true("innerHeight > 480 && innerHeight === Math.ceil(document.body.getBoundingClientRect().height)")
            .await;
        assert_eq!(app.list("/api/v1/audit?actor=portal:default/customer@example.com").await.len(), 2);

        app.advance(12 * HOUR);
        browser.evaluate("location.reload()").await;
        browser.sees("h1", "Your session has ended").await;
        browser.leave_frame().await;
        browser.sees("#ended", "Your session has ended").await;
        browser.open(&format!("{}/console", app.base)).await;
        browser.sees(".crumbs", "Overview").await;
    })
    .await;
}

#[tokio::test]
async fn a_third_site_can_neither_frame_the_portal_nor_call_the_api_and_nobody_can_frame_the_console() {
    Browser::play(async |browser| {
        let ((_own, own), (_third, third)) = (site("localhost"), site("third.localhost"));
        let app = TestApp::with(|config| config.portal_origins = vec![own.clone()]).await;
        let token =
            app.with_key(&text(&app.post("T/portal-links", json!({"withToken": true})).await.expect(201)["token"]));
        browser.sign_in(&app).await;
        let link = portal_link(&app, false).await;
        let is_refused = "location.protocol === 'chrome-error:'";

        // The second time, the page round the frame has been loaded anew, and the link is used.
        for _ in 0..2 {
            browser.frame(&own, &link).await;
            browser.sees("h1", "Endpoints").await;
        }
        browser.frame(&own, &format!("{}/console", app.base)).await;
        browser.until_true(is_refused).await;
        browser.open(&own).await;
        assert_eq!([browser.call_api(&token).await, browser.call_api(&app).await], [json!(200), json!("refused")]);

        browser.frame(&third, &portal_link(&app, false).await).await;
        browser.until_true(is_refused).await;
        browser.open(&third).await;
        assert_eq!(browser.call_api(&token).await, "refused");
    })
    .await;
}

#[tokio::test]
async fn the_portal_works_in_a_frame_that_can_keep_no_cookie_at_all() {
    Browser::play(async |browser| {
        let ((_site, origin), receiver) = (site("product.test"), Receiver::start());
        let app = TestApp::with(|config| config.portal_origins = vec![origin.clone()]).await;
        app.subscribe(&receiver, json!({"description": "Orders"})).await;

        // A partitioned cookie must be `Secure`, which over plain HTTP only loopback's own names can be.
        browser.frame(&origin, &portal_link(&app, false).await.replace("127.0.0.1", "hooks.test")).await;

        browser.click("Orders").await;
        browser.click("Edit").await;
        browser.click("Save changes").await;
        browser.sees(".flash", "The endpoint is saved").await;
        browser.evaluate("(document.querySelector('h1').remove(), location.reload())").await;
        browser.sees("h1", "Orders").await;
        assert!(text(&browser.evaluate("location.pathname").await).contains('.'), "a cookie was kept after all");
    })
    .await;
}
