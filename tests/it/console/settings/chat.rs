//! Stand-ins for Slack's incoming webhooks and Discord's, which refuse what those services say that they do not take.
//!
//! | | Slack | Discord |
//! |---|---|---|
//! | Text | `text`, within the 4,000 characters that it asks for | `content`, of at most 2,000 |
//! | Rate | One a second | 5 in 2 seconds, and 30 a minute in a channel |
//! | Markup | `&`, `<` and `>` are escaped, other than round a link | Mentions ring unless `allowed_mentions` is set |
//! | A message that is not saved | An error | An error only with `?wait=true` |

use std::sync::Arc;

use anyhow::ensure;
use hookwell::domain::chat::ChatService::{self, Discord, Slack};
use parking_lot::Mutex;
use serde_json::json;

use crate::harness::*;

#[derive(Default)]
pub struct Channel {
    /// It answers 503.
    pub is_down: bool,
    /// It takes a request, and then fails to save the message.
    pub is_dropping: bool,
    /// Why each message that broke a rule was refused.
    pub faults: Vec<&'static str>,
    /// With the second in which each was sent.
    messages: Vec<(i64, String)>,
}

pub struct Chat {
    pub channel: Arc<Mutex<Channel>>,
    pub receiver: Receiver,
    pub service: ChatService,
}

impl Chat {
    pub fn start(service: ChatService) -> Self {
        let channel = Arc::new(Mutex::new(Channel::default()));
        let shared = channel.clone();
        Self { receiver: Receiver::scripted(move |request| shared.lock().answer(service, request)), channel, service }
    }

    /// Waits until so many messages have come. None may have broken a rule.
    pub async fn messages(&self, count: usize) -> Vec<String> {
        eventually(async || {
            let channel = self.channel.lock();
            assert!(channel.faults.is_empty(), "{} refused: {:?}", self.service, channel.faults);
            ensure!(channel.messages.len() >= count, "{} has only {:?}", self.service, channel.messages);
            Ok(channel.messages.iter().map(|(_, text)| text.clone()).collect())
        })
        .await
    }
}

impl Channel {
    fn answer(&mut self, service: ChatService, request: &Request) -> Answer {
        if self.is_down {
            return Answer::status(503);
        }
        // The test's clock, as the request tells it.
        let now: i64 = request.header("webhook-timestamp").parse().unwrap();
        let within = |seconds| self.messages.iter().filter(|(at, _)| now - at < seconds).count();
        let is_too_fast = match service {
            Slack => within(1) >= 1,
            Discord => within(2) >= 5 || within(60) >= 30,
        };
        if is_too_fast {
            self.faults.push("too fast");
            return Answer::response(429, &[("retry-after", "1")], "");
        }
        let text = match read(service, request) {
            Ok(text) => text,
            Err(fault) => {
                self.faults.push(fault);
                return Answer::response(400, &[], fault);
            }
        };
        if !self.is_dropping {
            self.messages.push((now, text));
        }
        match (service, request.line.contains("wait=true")) {
            (Discord, false) => Answer::status(204),
            _ => Answer::status(if self.is_dropping { 400 } else { 200 }),
        }
    }
}

fn read(service: ChatService, request: &Request) -> Result<String, &'static str> {
    let (body, (field, limit)) = (request.json(), if service == Slack { ("text", 4000) } else { ("content", 2000) });
    let text = body[field].as_str().filter(|text| !text.is_empty()).ok_or("no text")?;
    let all_begin = |mark, starts: &[&str]| {
        text.split(mark).skip(1).all(|rest: &str| starts.iter().any(|start| rest.starts_with(start)))
    };
    match service {
        _ if text.chars().count() > limit => Err("too long"),
        Slack if !all_begin('&', &["amp;", "lt;", "gt;"]) => Err("a bare ampersand"),
        Slack if !all_begin('<', &["http://", "https://"]) => Err("a mention"),
        Discord if text.contains('@') && body["allowed_mentions"] != json!({"parse": []}) => Err("a mention"),
        _ => Ok(text.to_owned()),
    }
}

#[tokio::test]
async fn the_stand_ins_notice_each_broken_rule() {
    for (service, bodies, expected) in [
        (Slack, vec![json!({"content": "a"})], "no text"),
        (Slack, vec![json!({"text": "a".repeat(4001)})], "too long"),
        (Slack, vec![json!({"text": "a &am…"})], "a bare ampersand"),
        (Slack, vec![json!({"text": "<!channel>"})], "a mention"),
        (Slack, vec![json!({"text": "a"}); 2], "too fast"),
        (Discord, vec![json!({"content": "a".repeat(2001)})], "too long"),
        (Discord, vec![json!({"content": "@everyone"})], "a mention"),
        (Discord, vec![json!({"content": "a"}); 6], "too fast"),
    ] {
        let (app, chat) = (TestApp::start().await, Chat::start(service));
        app.subscribe(&chat.receiver, json!({"profile": "standard"})).await;
        app.publish_many(bodies.len(), |n| json!({"type": "a.b", "data": bodies[n]})).await;
        chat.receiver.request(bodies.len()).await;
        assert_eq!(chat.channel.lock().faults, [expected], "{service}");
    }
}

#[tokio::test]
async fn the_starting_points_keep_a_burst_of_awkward_events_within_the_limits() {
    let texts = ["<", "&", "`", "😀", "<!channel> @everyone "].map(|piece| piece.repeat(5000));
    // Each of these is cut at another place within an escape.
    let shifted = (0..5).map(|shift| "x".repeat(shift) + &"&".repeat(3000));
    // More than a Discord channel takes in a minute.
    let texts: Vec<_> = texts.into_iter().chain(shifted).cycle().take(35).collect();
    for service in [Slack, Discord] {
        let (app, chat) = (TestApp::start().await, Chat::start(service));
        let options =
            json!({"bodyTemplate": service.event_template(), "rateLimitPerSecond": service.messages_per_second()});
        app.subscribe(&chat.receiver, options).await;

        app.publish_many(texts.len(), |n| json!({"type": "t".repeat(128), "data": texts[n]})).await;

        for count in 1..=texts.len() {
            let message = chat.messages(count).await.remove(count - 1);
            assert_eq!(message.matches("```").count(), 2, "{message}");
            app.advance(SECOND.div_f64(service.messages_per_second()));
        }
    }
}
