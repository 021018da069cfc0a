//! Ready-made templates for chat services, which an endpoint starts from and its owner may change.
//!
//! Escaping lengthens text, so those for events cut it twice: before, to bound the work, and after, to fit. Those for
//! alerts cut a summary so short that it fits however much of it is escaped.

/// Posts any event to a Slack incoming webhook, well within its 4,000 characters. Escaping `<` keeps data from
/// mentioning a channel.
pub const SLACK: &str = r#"{% set details = data.object | tojson | truncate(2500) | replace("`", "\\u0060")
   | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") | truncate(2500) -%}
{# Drops an &amp; or the like that was cut in half. -#}
{% set end = details | split("&") | last -%}
{% set details = details if ";" in end else details | replace("&" ~ end, "…") -%}
{
  "text": {{ "*" ~ type ~ "*" ~ ("" if livemode else " (test)") ~ "\n```" ~ details ~ "```" }}
}"#;

/// Posts any event to a Discord webhook, within its 2,000 characters and without mentioning anyone.
pub const DISCORD: &str = r#"{% set details = data.object | tojson | truncate(1800) | replace("`", "\\u0060") | truncate(1800) -%}
{
  "content": {{ "**" ~ type ~ "**" ~ ("" if livemode else " (test)") ~ "\n```json\n" ~ details ~ "\n```" }},
  "allowed_mentions": {"parse": []}
}"#;

/// Posts one of Hookwell's own alerts to Slack. It states its time, since a retry can bring it late.
pub const SLACK_ALERT: &str = r#"{% set alert = data.object -%}
{% set summary = (alert.summary or type) | truncate(700)
   | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") -%}
{% set time = occurred_at[:19] | replace("T", " ") ~ " UTC" -%}
{% set link = " · <" ~ alert.consoleUrl ~ "|Open in Hookwell>" if alert.consoleUrl else "" -%}
{
  "text": {{ summary ~ "\n" ~ time ~ link }}
}"#;

/// The same for Discord. Customers write descriptions, so what is Markdown in a summary is escaped.
pub const DISCORD_ALERT: &str = r#"{% set alert = data.object -%}
{% set summary = (alert.summary or type) | truncate(700) | replace("\\", "\\\\")
   | replace("*", "\\*") | replace("_", "\\_") | replace("~", "\\~") | replace("`", "\\`")
   | replace("|", "\\|") | replace("[", "\\[") | replace("]", "\\]") | replace("<", "\\<") -%}
{% set time = occurred_at[:19] | replace("T", " ") ~ " UTC" -%}
{% set link = " · [Open in Hookwell](<" ~ alert.consoleUrl ~ ">)" if alert.consoleUrl else "" -%}
{
  "content": {{ summary ~ "\n" ~ time ~ link }},
  "allowed_mentions": {"parse": []}
}"#;

/// What endpoints that release 1.0 made for Slack still hold, unless their owners changed it.
pub const SUPERSEDED_SLACK: [&str; 2] = [
    r#"{% set details = data.object | tojson | truncate(2500) | replace("`", "\\u0060")
   | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") -%}
{
  "text": {{ "*" ~ type ~ "*" ~ ("" if livemode else " (test)") ~ "\n```" ~ details ~ "```" }}
}"#,
    r#"{% set alert = data.object -%}
{% set summary = (alert.summary or type) | replace("&", "&amp;") | replace("<", "&lt;") | replace(">", "&gt;") -%}
{
  "text": {{ summary ~ ("\n<" ~ alert.consoleUrl ~ "|Open in Hookwell>" if alert.consoleUrl else "") }}
}"#,
];
