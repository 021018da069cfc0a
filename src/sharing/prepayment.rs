//! Paying for a very large reply before it is made.
//!
//! Most replies are paid for once their size is known, which is safe because a page is only so long. An operation that
//! loads more than a page pays first. The lease belongs to the request's task, so it reaches the connection through any
//! door without that door knowing.

use std::{cell::RefCell, time::Duration};

use tokio::time::timeout;

use super::{
    budget::{Budget, Lease},
    claim::Claim,
};
use crate::domain::error::{Code, Error, Result};

/// Up to this size, a reply may as well be made first.
const MODEST_BYTES: usize = 256 * 1024;

/// Longer than a client that takes nothing can keep its reply in memory.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(12);

tokio::task_local! {
    static PAID: RefCell<Option<Lease>>;
}

/// Runs a request's handler, and gives what has been paid for its reply by the end. `paid` is what it starts with.
pub async fn collect<T>(paid: Option<Lease>, handler: impl Future<Output = T>) -> (T, Option<Lease>) {
    PAID.scope(RefCell::new(paid), async { (handler.await, PAID.with(RefCell::take)) }).await
}

/// Waits for room for the reply. A request pays once, and outside of a request there is nothing to pay for.
pub async fn make(replies: &Budget, claim: Claim) -> Result<()> {
    if claim.amount > MODEST_BYTES && PAID.try_with(|paid| paid.borrow().is_none()).unwrap_or(false) {
        let lease = wait_for_room(replies, claim).await?;
        PAID.with(|paid| paid.replace(Some(lease)));
    }
    Ok(())
}

/// Takes some to spare, since the reply may grow meanwhile.
pub async fn wait_for_room(replies: &Budget, claim: Claim) -> Result<Lease> {
    let claim = Claim { amount: claim.amount + claim.amount / 8, ..claim };
    timeout(WAIT_FOR_ROOM, replies.take(claim)).await.map_err(|_| no_room())
}

pub fn no_room() -> Error {
    Error::new(Code::Overloaded, "Too many large replies are waiting to be read. Try again shortly.")
}
