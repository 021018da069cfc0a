//! Handing mail to the server of `HOOKWELL_SMTP_URL`. Each mail has a connection of its own: there are few.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Context, bail};
use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{
        authentication::Credentials,
        client::{Certificate, Tls, TlsParameters},
        extension::ClientId,
    },
};
use percent_encoding::percent_decode_str;
use secrecy::ExposeSecret;
use url::Url;

use crate::{
    config::Config,
    domain::{branding::Brand, mail::wording::Letter, time::Time},
};

/// For the whole exchange.
const TIMEOUT: Duration = Duration::from_secs(30);

/// It never quotes the URL, which holds a password.
const EXPECTED: &str = "HOOKWELL_SMTP_URL must be smtp://host:25, smtp://user:password@host:587?tls=required or \
                        smtps://user:password@host:465. Percent-encode any / ? or # in the login";

pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    pub from: Mailbox,
    /// Its host and port.
    pub server: String,
}

pub struct Posting<'a> {
    pub to: &'a str,
    /// The same each time that a mail is tried, so that a mailbox can tell a repeat.
    pub id: &'a str,
    pub date: Time,
}

/// Why the server did not take a mail.
#[derive(Debug)]
pub struct Undelivered {
    /// With the server's own words, if it had any.
    pub why: String,
    /// It has refused this very mail. A refused login is not final: the operator can put that right.
    pub is_final: bool,
}

impl Smtp {
    /// `None` unless mail is set up. It connects to nothing yet.
    pub fn new(config: &Config) -> anyhow::Result<Option<Self>> {
        let (url, from) = match (&config.smtp_url, &config.mail_from) {
            (None, None) => return Ok(None),
            (Some(url), Some(from)) => (Url::parse(url.expose_secret()).context(EXPECTED)?, from),
            _ => bail!("mail needs both HOOKWELL_SMTP_URL and --mail-from. Set the other, or neither"),
        };
        let from: Mailbox = from
            .trim()
            .parse()
            .context("--mail-from must be such as hooks@example.com, or \"Acme <hooks@example.com>\"")?;
        let is_bare = ["", "/"].contains(&url.path()) && url.fragment().is_none();
        let host = url.host_str().filter(|_| is_bare).context(EXPECTED)?.trim_matches(['[', ']']);
        let (tls, usual_port) = encryption(&url, host, config.ca_file.as_deref())?;
        let port = url.port().unwrap_or(usual_port);

        // lettre calls every builder dangerous that leaves the choice of TLS to its caller.
        let mut builder = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(host)
            .port(port)
            .tls(tls)
            .hello_name(ClientId::Domain(from.email.domain().to_owned()));
        if !url.username().is_empty() {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let password = decoded(url.password().unwrap_or_default());
            builder = builder.credentials(Credentials::new(decoded(url.username()), password));
        }
        Ok(Some(Self { transport: builder.build(), from, server: format!("{host}:{port}") }))
    }

    /// Returns the server's answer.
    pub async fn send(&self, posting: Posting<'_>, brand: &Brand, letter: Letter) -> Result<String, Undelivered> {
        let message = self.compose(&posting, brand, letter);
        let message = message.map_err(|why| Undelivered { why: why.to_string(), is_final: true })?;
        match tokio::time::timeout(TIMEOUT, self.transport.send(message)).await {
            Ok(Ok(answer)) => Ok(format!("{} {}", answer.code(), answer.message().collect::<Vec<_>>().join(" "))),
            Ok(Err(error)) => {
                let is_final = error.status().is_some_and(|code| (550..=553).contains(&u16::from(code)));
                Err(Undelivered { why: error.to_string(), is_final })
            }
            Err(_) => Err(Undelivered { why: format!("no answer in {} seconds", TIMEOUT.as_secs()), is_final: false }),
        }
    }

    fn compose(&self, posting: &Posting, brand: &Brand, letter: Letter) -> anyhow::Result<Message> {
        let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.to_owned());
        let name = self.from.name.as_deref().unwrap_or(brand.name());
        let mut message = Message::builder()
            .from(Mailbox::new(Some(name.to_owned()), self.from.email.clone()))
            .to(Mailbox::new(None, posting.to.parse()?))
            .subject(letter.subject)
            .date(SystemTime::UNIX_EPOCH + posting.date.since(Time::default()))
            .message_id(Some(format!("<{}@{}>", posting.id, self.from.email.domain())))
            .header(ContentType::TEXT_PLAIN)
            // So that nobody's notice of absence answers it.
            .raw_header(header("Auto-Submitted", "auto-generated"));
        if let Some(url) = letter.stop_url {
            // RFC 8058, by which a mail program offers its own button.
            message = message
                .raw_header(header("List-Unsubscribe", &format!("<{url}>")))
                .raw_header(header("List-Unsubscribe-Post", "List-Unsubscribe=One-Click"));
        }
        Ok(message.body(letter.text)?)
    }
}

/// With the port that goes with it. A login leaves this machine in the clear only if the URL says so.
fn encryption(url: &Url, host: &str, ca_file: Option<&Path>) -> anyhow::Result<(Tls, u16)> {
    let trust = || {
        let mut builder = TlsParameters::builder(host.to_owned());
        if let Some(path) = ca_file {
            builder = builder.add_root_certificate(Certificate::from_pem(&std::fs::read(path)?)?);
        }
        builder.build().context("cannot set up TLS for mail. Install the system's CA certificates, or give --ca-file")
    };
    let is_local = host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback());
    Ok(match (url.scheme(), url.query()) {
        ("smtps", None | Some("tls=required")) => (Tls::Wrapper(trust()?), 465),
        ("smtp", None) if is_local || url.username().is_empty() => (Tls::None, 25),
        ("smtp", None | Some("tls=required")) => (Tls::Required(trust()?), 587),
        ("smtp", Some("tls=none")) => (Tls::None, 25),
        _ => bail!(EXPECTED),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_to_another_machine_needs_tls_unless_the_url_says_otherwise() {
        let is_plain = |text| {
            let url = Url::parse(text).unwrap();
            matches!(encryption(&url, url.host_str().unwrap(), None).unwrap().0, Tls::None)
        };
        assert!(["smtp://relay", "smtp://a:b@127.0.0.1", "smtp://a:b@relay?tls=none"].map(is_plain) == [true; 3]);
        assert!(["smtp://a:b@relay", "smtp://relay?tls=required", "smtps://localhost"].map(is_plain) == [false; 3]);
    }
}
