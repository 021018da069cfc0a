"""Takes the rows of the table in outbox.sql to Hookwell, so that each becomes exactly one event.

    pip install 'psycopg[binary]'
    DATABASE_URL=postgresql://… HOOKWELL_SERVER=http://127.0.0.1:8080 HOOKWELL_API_KEY=hwk_… python3 outbox.py

A row is deleted only after Hookwell has its event on disk. If either side dies in between, the row is sent again, and
Hookwell knows it by its idempotency key.
"""

import json
import os
import re
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psycopg
from psycopg.rows import TupleRow

BATCH_EVENTS = 500
IDLE_SECONDS = 0.2
RETRY_SECONDS = 1

# It takes whatever rows there are. Going on from the last id would skip a row whose transaction commits late.
# The lock makes a second relay wait its turn, so that events keep their order.
WAITING = """
    SELECT id, json_build_object(
        'tenantId', tenant_id, 'type', type, 'data', data, 'orderingKey', ordering_key,
        'occurredAt', occurred_at, 'idempotencyKey', idempotency_key
    )::text
    FROM outbox WHERE refusal IS NULL ORDER BY id LIMIT %s FOR UPDATE
"""


class RefusedError(Exception):
    """Hookwell has accepted nothing of a batch, and would answer the same again."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.is_too_large = status == 413
        named = re.match(r"`events\[(\d+)\]", detail)
        self.index = int(named[1]) if named else None


def publish(events: list[str]) -> None:
    """Returns once Hookwell has all of these events on disk."""
    request = Request(  # noqa: S310 - the operator chose the URL
        os.environ["HOOKWELL_SERVER"].rstrip("/") + "/api/v1/events/batch",
        data=('{"events": [' + ",".join(events) + "]}").encode(),
        headers={"Authorization": "Bearer " + os.environ["HOOKWELL_API_KEY"], "Content-Type": "application/json"},
    )
    try:
        with urlopen(request, timeout=30) as response:  # noqa: S310
            response.read()
            if response.status != 202:
                raise RefusedError(response.status, "HOOKWELL_SERVER did not answer as Hookwell does.")
    except HTTPError as error:
        if error.code >= 500 or error.code in (408, 429):
            raise
        is_problem = error.headers.get_content_type() == "application/problem+json"
        raise RefusedError(error.code, json.load(error)["detail"] if is_problem else str(error)) from None


def relay(database: psycopg.Connection[TupleRow]) -> int:
    """Deals with some of the oldest rows, and returns how many."""
    with database.transaction():
        rows = database.execute(WAITING, [BATCH_EVENTS]).fetchall()
        while rows:
            try:
                publish([event for _, event in rows])
            except RefusedError as refused:
                if refused.is_too_large and len(rows) > 1:
                    rows = rows[: len(rows) // 2]
                    continue
                if refused.index is None and not refused.is_too_large:
                    sys.exit(f"Hookwell refuses every batch: {refused}")
                # One bad row must not hold up every tenant, so it is set aside for a person to look at.
                row_id, _ = rows[refused.index or 0]
                database.execute("UPDATE outbox SET refusal = %s WHERE id = %s", [str(refused), row_id])
                print(f"Set row {row_id} aside: {refused}", file=sys.stderr)
                return 1
            database.execute("DELETE FROM outbox WHERE id = ANY(%s)", [[row_id for row_id, _ in rows]])
            break
        return len(rows)


def main() -> None:
    # If the database goes away, this ends. Run it under something that starts it again.
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as database:
        while True:
            try:
                if not relay(database):
                    time.sleep(IDLE_SECONDS)
            except (OSError, HTTPException) as error:
                print(f"Trying again: {error}", file=sys.stderr)
                time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    main()
