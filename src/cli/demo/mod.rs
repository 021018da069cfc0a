//! `hookwell demo`. All of it is real: a day of history is played through the engine on a manual clock, and
//! then the same folder is served on the system's.

mod receivers;
mod story;

use std::{net::Ipv4Addr, time::Duration};

use receivers::Receivers;
use story::Story;

use super::{flags::ServerFlags, say, stop_signal};
use crate::{clock::Clock, config::Config, domain::time::DAY, server::Server};

pub async fn run(flags: ServerFlags) -> anyhow::Result<()> {
    let stop = stop_signal()?;
    let folder = tempfile::Builder::new().prefix("hookwell-demo-").tempdir()?;
    let mut config = Config { allow_http: true, hold: false, replica: None, ..flags.config(folder.path().to_owned())? };
    config.allow_network.push(std::net::IpAddr::from(Ipv4Addr::LOCALHOST).into());

    say("Playing a day of history…");
    let (now, past) = (Clock::system(), Clock::manual(Clock::system().now() - DAY));
    let receivers = Receivers::start(past.clone())?;
    let public_url = Some(config.link("").parse()?);
    let backstage = Config { listen: (Ipv4Addr::LOCALHOST, 0).into(), public_url, ..config.clone() };
    let server = Server::start(backstage, past).await?;
    Story::new(server.app()).play_history(&receivers, now.now() - Duration::from_mins(1)).await?;
    server.stop().await?;

    receivers.go_live(now.clone());
    let server = Server::start(config, now).await?;
    let story = Story::new(server.app());
    say(format_args!("Hookwell is listening on http://{}", server.address()));
    story.introduce().await?;
    say("\nThree receivers run here: one healthy, one flaky, one down. Ctrl-C stops the demo and deletes its data.\n");

    let mut played = Ok(());
    let until = async {
        tokio::select! {
            ended = story.play_live(&receivers) => played = ended,
            () = stop => {}
        }
    };
    server.serve_until(until).await.and(played)
}
