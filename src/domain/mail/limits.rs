//! How much mail may go, and when it is tried again. The limits are for any 24 hours.

use std::time::Duration;

use super::News;
use crate::domain::{
    ids::EndpointKey,
    time::{DAY, Time},
};

const FOR_A_TENANT: usize = 100;
/// About all of one tenant's endpoints.
const TO_AN_ADDRESS: usize = 20;
/// About one endpoint: two outages and their ends. A pause gets one more, since only a person can end it.
const ABOUT_AN_ENDPOINT: usize = 4;

/// How long a mail is tried for.
pub const PATIENCE: Duration = Duration::from_hours(3 * 24);

/// How long the link that stops a recipient's mail works, from their last.
pub const STOP_LINK_LIFE: Duration = Duration::from_hours(90 * 24);

/// One of a tenant's mails of the last day, or one that is held for later.
#[derive(Clone, Debug)]
pub struct Counted {
    pub endpoint: EndpointKey,
    pub address: String,
    pub news: News,
    pub released_at: Time,
}

/// When `wanted` may go, if at all. `counted` is in order of release, and has no held mail that `wanted` replaces.
///
/// Past an endpoint's limit the latest news is held rather than dropped, so that the last that someone has heard of a
/// flapping endpoint does not stay wrong. If it flaps back meanwhile, there is nothing to tell.
pub fn release(counted: &[Counted], wanted: &Counted, replaces_held: bool) -> Option<Time> {
    let to_them: Vec<_> = counted.iter().filter(|mail| mailbox(&mail.address) == mailbox(&wanted.address)).collect();
    let told: Vec<_> =
        to_them.iter().filter(|mail| (mail.endpoint, &mail.address) == (wanted.endpoint, &wanted.address)).collect();
    let is_known = replaces_held && told.last().is_some_and(|last| last.news == wanted.news);
    if is_known || counted.len() >= FOR_A_TENANT || to_them.len() >= TO_AN_ADDRESS {
        return None;
    }
    let most = ABOUT_AN_ENDPOINT + usize::from(wanted.news == News::Paused);
    Some(told.len().checked_sub(most).map_or(wanted.released_at, |oldest| told[oldest].released_at + DAY))
}

/// `ann+one@example.com` and `ann+two@example.com` reach the same person.
fn mailbox(address: &str) -> (&str, &str) {
    let (name, domain) = address.rsplit_once('@').unwrap_or((address, ""));
    (name.split_once('+').map_or(name, |(name, _)| name), domain)
}

/// From 10 seconds, doubling to a quarter of an hour.
pub fn retry_delay(failures: u32) -> Duration {
    Duration::from_secs(10 << failures.min(7)).min(Duration::from_mins(15))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    #[test]
    fn tags_of_one_mailbox_share_its_limit() {
        let mail = |n: usize, name: &str| Counted {
            endpoint: EndpointKey(n as i64),
            address: format!("{name}+{n}@example.com"),
            news: News::Failing,
            released_at: Time::default(),
        };
        let counted = Vec::from_iter((0..TO_AN_ADDRESS).map(|n| mail(n, "ann")));
        assert_eq!(["ann", "bob"].map(|name| release(&counted, &mail(99, name), false).is_some()), [false, true]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_flapping_endpoint_sends_five_a_day_at_most_and_the_last_is_true(
            changes in vec((select([News::Failing, News::Paused, News::Recovered].as_slice()), 1..600_u64), 1..80),
        ) {
            let (mut now, mut mails) = (Time::default() + DAY, Vec::<Counted>::new());
            for (news, minutes) in changes {
                now = now + Duration::from_mins(minutes);
                let replaces_held = mails.pop_if(|last| last.released_at > now).is_some();
                let wanted = Counted { endpoint: EndpointKey(1), address: String::new(), news, released_at: now };
                let counted: Vec<_> = mails.iter().filter(|mail| mail.released_at > now - DAY).cloned().collect();
                mails.extend(release(&counted, &wanted, replaces_held).map(|released_at| Counted { released_at, ..wanted }));
                prop_assert_eq!(mails.last().map(|last| last.news), Some(news));
            }
            prop_assert!(mails.windows(6).all(|six| six[0].released_at + DAY <= six[5].released_at));
        }
    }
}
