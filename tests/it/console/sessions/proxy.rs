//! The console behind nginx, set up as the manual says, with curl as the browser: it keeps cookies by the rules.

use std::{fs, net::SocketAddr};

use anyhow::ensure;
use hookwell::domain::access::Role;
use scraper::{Html, Selector};
use tempfile::TempDir;
use tokio::{
    net::{TcpSocket, TcpStream},
    process::Command,
};

use super::OWNER;
use crate::{
    console::client::{PASSWORD, add_user},
    harness::*,
};

/// The manual's. It is never looked up: curl is told to connect to loopback whatever a URL says.
const HOST: &str = "hooks.example.com";

struct Site {
    app: TestApp,
    proxy: SocketAddr,
    _nginx: Process,
    _port: TcpSocket,
    folder: TempDir,
}

impl Site {
    async fn start() -> Option<Self> {
        if !has_program("nginx") || !has_program("curl") {
            return None;
        }
        let app = TestApp::with(|config| {
            config.public_url = Some(format!("https://{HOST}").parse().unwrap());
            config.trusted_proxy = vec!["127.0.0.1/32".parse().unwrap()];
        })
        .await;
        add_user(&app, OWNER, Role::Owner).await;

        // Bound but not listening, it keeps the port from other tests and leaves it to nginx.
        let port = TcpSocket::new_v4().unwrap();
        port.set_reuseaddr(true).unwrap();
        port.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let (proxy, folder) = (port.local_addr().unwrap(), TempDir::new().unwrap());
        let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
        let identity = rcgen::generate_simple_self_signed([HOST.to_owned()]).unwrap();
        write(&format!("{HOST}.pem"), identity.cert.pem());
        write(&format!("{HOST}.key"), identity.signing_key.serialize_pem());
        write("nginx.conf", configuration(proxy, &app.base));

        let mut nginx = Command::new("nginx");
        let nginx = Process::spawn(nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()));
        eventually(async || {
            ensure!(TcpStream::connect(proxy).await.is_ok(), "nginx does not listen: {}", nginx.stderr());
            Ok(())
        })
        .await;
        Some(Self { app, proxy, _nginx: nginx, _port: port, folder })
    }

    /// Someone at a loopback address that is not the proxy's.
    fn visitor(&self, address: &'static str) -> Visitor<'_> {
        Visitor { site: self, address }
    }
}

/// The manual's `server` block, in a single process that keeps to its own folder and to loopback.
fn configuration(listen: SocketAddr, hookwell: &str) -> String {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/operations.md")).unwrap();
    let mut server = manual.split("```nginx\n").nth(1).unwrap().split("```").next().unwrap().to_owned();
    for (stated, own) in
        [("listen 443", &*format!("listen {listen}")), ("http://127.0.0.1:8080", hookwell), ("/etc/ssl/", "")]
    {
        assert!(server.contains(stated), "the manual no longer has {stated}");
        server = server.replace(stated, own);
    }
    let paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};"));
    let paths = paths.join(" ");
    format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {paths} {server} }}")
}

struct Visitor<'a> {
    site: &'a Site,
    address: &'static str,
}

impl Visitor<'_> {
    /// Follows redirects, and returns the last status, address and page. `http` goes past the proxy.
    async fn curl(&self, url: &str, arguments: &[&str]) -> (u16, String, String) {
        let Site { app, proxy, folder, .. } = self.site;
        let to = if url.starts_with("https") { *proxy } else { app.server().address() };
        let mut curl = Command::new("curl");
        curl.current_dir(folder.path())
            .args(["--disable", "--silent", "--show-error", "--location", "--noproxy", "*", "--max-time", "60"])
            .args(["--connect-to", &format!("::{to}"), "--cacert", &format!("{HOST}.pem")])
            .args(["--interface", self.address, "--cookie", self.address, "--cookie-jar", self.address])
            .args(["--write-out", "\n%{http_code} %{url_effective}"]);
        let output = Process::spawn(curl.args(arguments).arg(url)).succeeds().await;
        let (page, end) = output.rsplit_once('\n').unwrap();
        let (status, address) = end.split_once(' ').unwrap();
        (status.parse().unwrap(), address.to_owned(), page.to_owned())
    }

    /// Returns the status and the address that it ends at.
    async fn sign_in(&self, password: &str, claims_to_be: &str) -> (u16, String) {
        let url = format!("https://{HOST}/console/sign-in");
        let form = Html::parse_document(&self.curl(&url, &[]).await.2);
        let csrf = form.select(&Selector::parse("[name=_csrf]").unwrap()).next().unwrap().attr("value").unwrap();
        let fields = [("_csrf", csrf), ("email", OWNER), ("password", password)];
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let forged = format!("X-Forwarded-For: {claims_to_be}");
        let (status, address, _) = self.curl(&url, &["--data", &body, "--header", &forged]).await;
        (status, address)
    }
}

#[tokio::test]
async fn cookies_work_over_tls_and_are_never_sent_without_it() {
    let Some(site) = Site::start().await else { return };
    let visitor = site.visitor("127.0.0.2");

    assert_eq!(visitor.sign_in(PASSWORD, "").await, (200, format!("https://{HOST}/console")));
    let (status, _, page) = visitor.curl(&format!("https://{HOST}/console/t/default/events"), &[]).await;
    assert!(status == 200 && page.contains(OWNER));

    // curl's jar has a line for each cookie: host, subdomains, path, secure, expiry, name and value.
    let jar = fs::read_to_string(site.folder.path().join(visitor.address)).unwrap();
    let cookies: Vec<_> = jar.lines().filter(|line| line.contains("\thookwell_")).collect();
    let kept_safe = format!("#HttpOnly_{HOST}\tFALSE\t/console\tTRUE\t");
    assert!(cookies.len() == 2 && cookies.iter().all(|line| line.starts_with(&kept_safe)), "{jar}");
    let (_, address, _) = visitor.curl(&format!("http://{HOST}/console"), &[]).await;
    assert!(address.contains("/console/sign-in"), "the session went out in the clear, and led to {address}");
}

#[tokio::test]
async fn the_throttle_tells_visitors_apart_whatever_they_claim_and_counts_only_failures() {
    let Some(site) = Site::start().await else { return };
    let (stranger, office) = (site.visitor("127.0.0.2"), site.visitor("127.0.0.3"));

    let mut guesses = 0;
    while stranger.sign_in("not the password", &format!("192.0.2.{guesses}, {}", office.address)).await.0 == 400 {
        guesses += 1;
        assert!(guesses < 25, "guessing is not throttled");
    }

    assert!(guesses >= 10, "refused after {guesses}");
    for _ in 0..12 {
        assert_eq!(office.sign_in(PASSWORD, stranger.address).await, (200, format!("https://{HOST}/console")));
    }
}
