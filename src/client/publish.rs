//! Publishing one event, or a stream of them in batches, so that sending any of it again adds nothing.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use tokio::sync::mpsc::UnboundedReceiver;

use super::{
    lines::Line,
    native::{Client, Refused},
};
use crate::domain::event::MAX_BATCH_EVENTS;

/// All that the events of one run have in common.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Publisher<'a> {
    #[serde(skip)]
    pub client: &'a Client,
    /// A line's own key is this and its number.
    #[serde(skip)]
    pub idempotency_key: &'a str,
    #[serde(rename = "type")]
    pub event_type: &'a str,
    pub tags: &'a [String],
    pub ordering_key: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a> {
    #[serde(flatten)]
    common: &'a Publisher<'a>,
    data: &'a RawValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotency_key: Option<String>,
}

#[derive(Serialize)]
struct Batch<'a> {
    events: Vec<Outgoing<'a>>,
}

#[derive(Deserialize)]
struct BatchReply {
    items: Vec<Accepted>,
}

#[derive(Deserialize)]
struct Accepted {
    deliveries: u64,
}

impl Publisher<'_> {
    /// Returns the receipt.
    pub async fn one(&self, data: &RawValue) -> anyhow::Result<Value> {
        let event = Outgoing { common: self, data, idempotency_key: None };
        self.client.post_with_key(&["events"], Some(self.idempotency_key), &event).await
    }

    /// Publishes lines in their order, and tells `progress` how many events and deliveries each batch made.
    /// If a line is refused, all those before it have been published and none after it.
    pub async fn stream(
        &self,
        mut lines: UnboundedReceiver<anyhow::Result<Line>>,
        mut progress: impl FnMut(u64, u64),
    ) -> anyhow::Result<()> {
        let (mut waiting, mut unreadable, mut most) = (VecDeque::new(), None, MAX_BATCH_EVENTS);
        loop {
            let mut arrived = Vec::new();
            if waiting.is_empty() && lines.recv_many(&mut arrived, MAX_BATCH_EVENTS).await == 0 {
                return unreadable.map_or(Ok(()), Err);
            }
            for line in arrived {
                match line {
                    Ok(line) => waiting.push_back(line),
                    Err(error) => unreadable = Some(error),
                }
            }
            let count = waiting.len().min(most);
            if count == 0 {
                continue;
            }
            match self.batch(&waiting.make_contiguous()[..count]).await {
                Ok(deliveries) => {
                    waiting.drain(..count);
                    progress(count as u64, deliveries);
                }
                Err(error) => most = smaller_batch(error, count, waiting[0].number)?,
            }
        }
    }

    async fn batch(&self, lines: &[Line]) -> anyhow::Result<u64> {
        let key = |line: &Line| Some(format!("{}-{}", self.idempotency_key, line.number));
        let events = lines.iter().map(|line| Outgoing { common: self, data: &line.data, idempotency_key: key(line) });
        let batch = Batch { events: events.collect() };
        let BatchReply { items } = self.client.post_with_key(&["events", "batch"], None, &batch).await?;
        Ok(items.iter().map(|item| item.deliveries).sum())
    }
}

/// How many of a refused batch's `count` events may yet be accepted, or else the error as one about its first line.
fn smaller_batch(error: anyhow::Error, count: usize, first_line: u64) -> anyhow::Result<usize> {
    let refused = error.downcast::<Refused>()?;
    let culprit = refused.detail.strip_prefix("`events[").and_then(|rest| rest.split_once(']'));
    let detail = match culprit.and_then(|(index, rest)| Some((index.parse().ok()?, rest))) {
        Some((index, _)) if (1..count).contains(&index) => return Ok(index),
        Some((_, rest)) => match rest.strip_prefix('.') {
            Some(field) => format!("`{field}"),
            None => rest.trim_start_matches(['`', ':', ' ']).to_owned(),
        },
        None if refused.status != 413 => return Err(refused.into()),
        None if count > 1 => return Ok(count / 2),
        None => refused.detail.clone(),
    };
    Err(Refused { detail: format!("line {first_line}: {detail}"), ..refused }.into())
}
