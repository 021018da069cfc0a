//! Ready-made templates for chat services, which an endpoint starts from and its owner may change.

/// Posts any event to a Slack incoming webhook. Escaping `<` keeps data from mentioning a channel.
pub const SLACK: &str = r#"{% set details = data.object | tojson | truncate(2500) | replace("`", "\\u0060")
   | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") -%}
{
  "text": {{ "*" ~ type ~ "*" ~ ("" if livemode else " (test)") ~ "\n```" ~ details ~ "```" }}
}"#;

/// Posts any event to a Discord webhook, within its 2,000 characters and without mentioning anyone.
pub const DISCORD: &str = r#"{% set details = data.object | tojson | truncate(1800) | replace("`", "\\u0060") | truncate(1800) -%}
{
  "content": {{ "**" ~ type ~ "**" ~ ("" if livemode else " (test)") ~ "\n```json\n" ~ details ~ "\n```" }},
  "allowed_mentions": {"parse": []}
}"#;

/// Posts one of Hookwell's own alerts to Slack.
pub const SLACK_ALERT: &str = r#"{% set alert = data.object -%}
{% set summary = (alert.summary or type) | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") -%}
{
  "text": {{ summary ~ ("\n<" ~ alert.consoleUrl ~ "|Open in Hookwell>" if alert.consoleUrl else "") }}
}"#;
