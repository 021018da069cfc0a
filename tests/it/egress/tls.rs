//! Self-signed certificates, and receivers that share no protocol with Hookwell. The peers are OpenSSL's.

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair, date_time_ymd};
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::bad_receivers::attempt;
use crate::harness::*;

fn openssl(arguments: &str) -> Process {
    Process::spawn(Command::new("openssl").args(arguments.split_whitespace()))
}

/// The PEM of a key, and of a certificate as `openssl req -x509` makes it.
async fn self_signed(names: &str) -> String {
    let key = NamedTempFile::new().unwrap();
    let command = format!("req -x509 -newkey rsa:2048 -nodes -keyout {} -days 1 {names}", key.path().display());
    openssl(&command).succeeds().await + &std::fs::read_to_string(&key).unwrap()
}

/// The same, but valid only in these years, which that command cannot be told.
fn self_signed_for(years: std::ops::Range<i32>) -> String {
    let (mut params, key) = (CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(), KeyPair::generate().unwrap());
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    (params.not_before, params.not_after) = (date_time_ymd(years.start, 1, 1), date_time_ymd(years.end, 1, 1));
    params.self_signed(&key).unwrap().pem() + &key.serialize_pem()
}

fn file_of(pem: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, pem).unwrap();
    file
}

#[tokio::test]
async fn a_self_signed_certificate_is_trusted_if_it_is_listed_current_and_names_the_host() {
    if !has_program("openssl") {
        return;
    }
    let listed = [
        ("alternative-name", self_signed("-subj /CN=ours -addext subjectAltName=IP:127.0.0.1").await, None),
        ("common-name", self_signed("-subj /O=Ours/CN=127.0.0.1").await, None),
        ("other-common-name", self_signed("-subj /CN=other.test").await, Some("not valid for name")),
        (
            "overruled",
            self_signed("-subj /CN=127.0.0.1 -addext subjectAltName=DNS:a.test").await,
            Some("not valid for name"),
        ),
        ("expired", self_signed_for(2000..2001), Some("expired")),
        ("early", self_signed_for(2200..2201), Some("not valid yet")),
    ];
    let ca_file = file_of(&listed.iter().map(|(_, pem, _)| pem.as_str()).collect::<String>());
    let app = TestApp::with(|config| config.ca_file = Some(ca_file.path().into())).await;
    let look_alike = ("look-alike", self_signed("-subj /O=Ours/CN=127.0.0.1").await, Some("is not in --ca-file"));

    for (name, pem, fault) in listed.into_iter().chain([look_alike]) {
        let receiver = Receiver::presenting(&pem);
        let attempt = attempt(&app, name, &receiver, json!({}), json!({"cause": fault.map(|_| "tls")})).await;
        assert!(fault.is_none_or(|fault| text(&attempt["error"]).contains(fault)), "{name}: {attempt}");
        assert_eq!(receiver.count(), usize::from(fault.is_none()), "{name}");
    }
}

#[tokio::test]
async fn a_receiver_with_only_http2_or_old_tls_is_told_what_to_enable() {
    if !has_program("openssl") {
        return;
    }
    let pem = file_of(&self_signed("-subj /CN=127.0.0.1").await);
    let (app, unused) = (TestApp::with(|config| config.ca_file = Some(pem.path().into())).await, Receiver::start());
    for (name, only, advice) in [
        ("http2", "-alpn h2", "enable HTTP/1.1"),
        ("tls-1-0", "-tls1 -cipher DEFAULT:@SECLEVEL=0", "enable TLS 1.3, or TLS 1.2"),
        ("cbc", "-tls1_2 -cipher ECDHE-RSA-AES128-SHA", "AES-GCM"),
        ("static-rsa", "-tls1_2 -cipher AES128-GCM-SHA256", "ECDHE"),
    ] {
        let mut server = openssl(&format!("s_server -accept 127.0.0.1:0 -www -cert {} {only}", pem.path().display()));
        let url = server.line("ACCEPT ").await.replace("ACCEPT ", "https://");
        let error = text(&attempt(&app, name, &unused, json!({"url": url}), json!({"cause": "tls"})).await["error"]);
        assert!(error.contains(advice) && !error.contains("certificate"), "{name}: {error}");
    }
}

#[tokio::test]
async fn http2_frames_in_place_of_a_response_are_recognised() {
    let app = TestApp::start().await;
    let settings = b"\x00\x00\x06\x04\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x80";
    let receiver = Receiver::scripted(|_| Answer::SendAndClose(settings.into()));
    let attempt = attempt(&app, "h2c", &receiver, json!({}), json!({"cause": "connection_lost"})).await;
    assert!(text(&attempt["error"]).contains("enable HTTP/1.1"), "{attempt}");
}
