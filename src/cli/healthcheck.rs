//! `hookwell healthcheck`, for an image that has no curl.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, ensure};

use crate::client::http;

pub async fn run(mut server: SocketAddr) -> anyhow::Result<()> {
    if server.ip().is_unspecified() {
        server.set_ip(if server.is_ipv4() { IpAddr::V4(Ipv4Addr::LOCALHOST) } else { IpAddr::V6(Ipv6Addr::LOCALHOST) });
    }
    let request = http::unguarded(Duration::from_secs(3))?.get(format!("http://{server}/readyz"));
    let response = request.send().await.with_context(|| format!("no server answers on {server}"))?;
    ensure!(response.status().is_success(), "the server is not ready: {}", response.text().await?);
    Ok(())
}
