"""A webhook receiver to copy, for the `hookwell`, `nerova` and `neltava` profiles. Needs Python 3.10 and nothing else.

    WEBHOOK_SECRET=whsec_... python3 receiver.py

PORT is 9000 unless set; 0 picks a free one. SIGNATURE_HEADER is hookwell-signature unless set; the other profiles
send nerova-signature and x-neltava-signature. For Hookwell to reach this machine, serve with
`--allow-http --allow-network 127.0.0.0/8`.
"""

import contextlib
import hmac
import json
import os
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOLERANCE_SECONDS = 300
MAX_BODY_BYTES = 4 * 1024 * 1024

SECRET = os.environ.get("WEBHOOK_SECRET", "").strip()
SIGNATURE_HEADER = os.environ.get("SIGNATURE_HEADER", "hookwell-signature").strip()

# Delivery is at least once. In production, keep these ids in a unique column, written in the same transaction as the
# work that the event causes.
handled: set[str] = set()
handled_lock = threading.Lock()


def handle(event: dict[str, object]) -> None:
    """Your work goes here. Events can arrive out of order, so compare their times. If this raises, Hookwell retries."""
    print(f"verified {event['id']} {event.get('type')}", flush=True)


def refusal(header: str, body: bytes) -> tuple[int, str] | None:
    """Check a header of the form `t=<unix seconds>,v1=<hex>[,v1=<hex>]` against the bytes as they arrived.

    JSON that was parsed and written again will not verify. Returns the status and reason to refuse with, or None if
    the request is genuine.
    """
    fields = [field.strip() for field in header.split(",")]
    timestamp = next((field[2:] for field in fields if field.startswith("t=")), "")
    if not re.fullmatch("[0-9]{1,12}", timestamp):
        return 401, f"the {SIGNATURE_HEADER} header is missing or malformed"

    # The key is the whole secret. After a rotation there are two signatures, and either will do.
    expected = "v1=" + hmac.new(SECRET.encode(), f"{timestamp}.".encode() + body, "sha256").hexdigest()
    if not any(hmac.compare_digest(field.encode(), expected.encode()) for field in fields):
        return 401, "no signature matches"
    if abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        return 400, f"the timestamp is more than {TOLERANCE_SECONDS} seconds away"
    return None


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self) -> None:
        status, text = self.receive()
        if status != 200:
            print(f"refused: {text}", file=sys.stderr)
        reply = text.encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def receive(self) -> tuple[int, str]:
        """Return the status and text to answer with."""
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,12}", length) or int(length) > MAX_BODY_BYTES:
            return 400, f"Content-Length must be given, and at most {MAX_BODY_BYTES}"
        body = self.rfile.read(int(length))
        if refused := refusal(self.headers.get(SIGNATURE_HEADER, ""), body):
            return refused

        # The id comes from the body, because this signature does not cover the headers.
        event = json.loads(body)
        if not isinstance(event, dict) or not isinstance(event.get("id"), str):
            return 400, "the body is not an event envelope"
        with handled_lock:
            if event["id"] in handled:
                print(f"duplicate {event['id']}", flush=True)
            else:
                handle(event)
                handled.add(event["id"])
        return 200, "ok"


class Server(ThreadingHTTPServer):
    # The default of 5 would drop connections when Hookwell sends a backlog.
    request_queue_size = 256


def main() -> None:
    if not SECRET:
        sys.exit("Set WEBHOOK_SECRET to the endpoint's secret, whsec_ included.")
    with Server(("127.0.0.1", int(os.environ.get("PORT", "9000"))), Receiver) as server:
        print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
