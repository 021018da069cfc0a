//! The chat services that the console has ready-made settings for.

use url::Url;

use super::{
    endpoint::MASK,
    shaping::template::starting_points::{DISCORD, DISCORD_ALERT, SLACK, SLACK_ALERT, SUPERSEDED_SLACK},
};

/// Parsed from its name in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum ChatService {
    Slack,
    Discord,
}

impl ChatService {
    /// Whose starting point this template is, if it is one and unchanged.
    pub fn of_template(template: &str) -> Option<Self> {
        match template {
            SLACK | SLACK_ALERT => Some(Self::Slack),
            DISCORD | DISCORD_ALERT => Some(Self::Discord),
            _ => SUPERSEDED_SLACK.contains(&template).then_some(Self::Slack),
        }
    }

    pub fn event_template(self) -> &'static str {
        match self {
            Self::Slack => SLACK,
            Self::Discord => DISCORD,
        }
    }

    pub fn alert_template(self) -> &'static str {
        match self {
            Self::Slack => SLACK_ALERT,
            Self::Discord => DISCORD_ALERT,
        }
    }

    /// Slack takes one message a second, and a Discord channel 30 a minute.
    pub fn messages_per_second(self) -> f64 {
        match self {
            Self::Slack => 1.0,
            Self::Discord => 0.5,
        }
    }

    pub fn example_url(self) -> &'static str {
        match self {
            Self::Slack => "https://hooks.slack.com/services/…",
            Self::Discord => "https://discord.com/api/webhooks/…",
        }
    }
}

/// The URL to save for an endpoint with this template. Discord answers 204 even to a message that it then drops,
/// unless it is asked to `wait`. Any other URL, and one that is masked or has a `wait` of its own, stays as typed.
pub fn confirming_url(typed: &str, template: Option<&str>) -> String {
    let Ok(url) = Url::parse(typed) else { return typed.to_owned() };
    let is_at_discord = url.domain().is_some_and(|host| {
        ["discord.com", "discordapp.com"].iter().any(|name| host == *name || host.ends_with(&format!(".{name}")))
    });
    let is_for_discord = is_at_discord || template.and_then(ChatService::of_template) == Some(ChatService::Discord);
    if !is_for_discord || url.path().contains(MASK) || url.query_pairs().any(|(name, _)| name == "wait") {
        return typed.to_owned();
    }
    // Added to the text, not to the parsed URL, so that the checks on a URL still see what was typed.
    let address = typed.trim().split('#').next().unwrap_or_default().trim_end_matches(['?', '&']);
    format!("{address}{}wait=true", if address.contains('?') { '&' } else { '?' })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn discord_alone_is_asked_to_wait_and_only_once() {
        for (typed, template, added) in [
            ("https://discord.com/api/webhooks/1/t", None, "?wait=true"),
            ("https://canary.discordapp.com/api/webhooks/1/t?thread_id=2", Some("{}"), "&wait=true"),
            ("https://relay.example/t", Some(DISCORD), "?wait=true"),
            ("https://discord.com/api/webhooks/1/t?wait=false", Some(DISCORD), ""),
            ("https://discord.com/***", Some(DISCORD), ""),
            ("https://notdiscord.com/t", Some(SLACK), ""),
            ("no URL", Some(DISCORD), ""),
        ] {
            assert_eq!(confirming_url(typed, template), format!("{typed}{added}"));
        }
        assert_eq!(confirming_url(" https://discord.com/t?#top\n", None), "https://discord.com/t?wait=true");
    }
}
