"""Takes Svix's Python SDK through every operation, against the server whose URL is the argument.

It runs on the current SDK and on one of the 1.x line, which has other names for a few things.
"""

import os
import queue
import sys
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, TypeVar

import svix
from svix import api
from svix.api.message import message_in_raw
from svix.exceptions import HttpError, HTTPValidationError
from svix.webhooks import Webhook

T = TypeVar("T")
IS_OLD = svix.__version__.startswith("1.")
RATE, TYPES = ("rate_limit", "filter_types") if IS_OLD else ("throttle_rate", "event_types")
SECRET = "c2VjcmV0LXNlY3JldC1zZWNyZXQtMTIz"  # noqa: S105
PATIENCE = 30
received: queue.Queue[tuple[str, dict[str, str]]] = queue.Queue()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        received.put((body, {name.lower(): value for name, value in self.headers.items()}))
        self.send_response(200)
        self.send_header("content-length", "6")
        self.end_headers()
        self.wfile.write(b"thanks")


def same(found: object, expected: object) -> None:
    if found != expected:
        raise AssertionError(f"expected {expected!r}, found {found!r}")


def refused(status: int, call: Callable[[], object]) -> None:
    try:
        call()
    except (HttpError, HTTPValidationError) as error:
        same(error.status_code, status)
    else:
        raise AssertionError(f"expected a refusal with {status}")


def until(count: int, read: Callable[[], list[T]]) -> list[T]:
    deadline = time.monotonic() + PATIENCE
    while len(found := read()) != count and time.monotonic() < deadline:
        time.sleep(0.02)
    same(len(found), count)
    return found


def either(owner: object, old: str, new: str) -> Any:  # noqa: ANN401
    return getattr(owner, old if IS_OLD else new)


def verified(secret: str) -> tuple[str, dict[str, str]]:
    """The next delivery, checked by the SDK from the svix- headers alone."""
    body, headers = received.get(timeout=PATIENCE)
    Webhook(secret).verify(body, {name: value for name, value in headers.items() if name.startswith("svix-")})
    return body, headers


def connect(token: str) -> api.Svix:
    return api.Svix(token, api.SvixOptions(server_url=sys.argv[1]))


def event_types(client: api.Svix) -> None:
    types, schemas = client.event_type, {"1": {"required": ["never"], "examples": [{"example": True}]}}
    same(types.create(api.EventTypeIn(name="order.paid", description="Paid", schemas=schemas)).schemas, schemas)
    replacement = either(svix.models, "EventTypeUpdate", "EventTypeUpsertIn")(description="Old")
    same(either(types, "update", "upsert")("order.old", replacement).description, "Old")
    same(types.patch("order.old", api.EventTypePatch(deprecated=True)).deprecated, True)
    types.delete("order.old")
    same(types.get("order.old").archived, True)
    same([entry.name for entry in types.list().data], ["order.paid"])
    spec = {"openapi": "3.1.0", "webhooks": {"order.sent": {"post": {"description": "Sent"}}}}
    same(types.import_openapi(api.EventTypeImportOpenApiIn(spec=spec)).data.modified, ["order.sent"])


def applications(client: api.Svix) -> None:
    apps = client.application
    made = apps.create(api.ApplicationIn.model_validate({"name": "Acme", "uid": "acme", RATE: 500}))
    same(getattr(apps.get("acme"), RATE), 500)
    refused(409, lambda: apps.create(api.ApplicationIn(name="Again", uid="acme")))
    refused(422, lambda: apps.create(api.ApplicationIn(name="Bad", uid="a b")))
    same(apps.get_or_create(api.ApplicationIn(name="Again", uid="acme")).id, made.id)
    same(either(apps, "update", "upsert")(made.id, api.ApplicationIn(name="Acme Ltd", uid="acme")).name, "Acme Ltd")
    same(apps.patch("acme", api.ApplicationPatch(metadata={"plan": "pro"})).metadata, {"plan": "pro"})
    first = apps.list(api.ApplicationListOptions(limit=1))
    second = apps.list(api.ApplicationListOptions(limit=1, iterator=first.iterator))
    same((first.done, second.done, second.data[0].id), (False, True, made.id))


def endpoints(client: api.Svix, url: str) -> None:
    points, fields = client.endpoint, {"url": url, "uid": "main", TYPES: ["order.paid"]}
    made = points.create("acme", api.EndpointIn.model_validate({**fields, "secret": SECRET, "headers": {"X-A": "1"}}))
    replacement = either(svix.models, "EndpointUpdate", "EndpointUpsertIn").model_validate({**fields, RATE: 900})
    same(getattr(either(points, "update", "upsert")("acme", made.id, replacement), RATE), 900)
    same(points.patch("acme", "main", api.EndpointPatch(description="Orders")).description, "Orders")
    same(getattr(points.get("acme", "main"), TYPES), ["order.paid"])
    same([point.id for point in points.list("acme").data], [made.id])
    same(points.get_secret("acme", "main").key, f"whsec_{SECRET}")
    same(points.get_headers("acme", "main").headers, {"X-A": "1"})
    put_headers = either(points, "update_headers", "set_headers")
    put_headers("acme", "main", api.EndpointHeadersIn(headers={"Authorization": "Bearer abc"}))
    points.patch_headers("acme", "main", api.EndpointHeadersPatchIn(headers={"X-B": "2"}))
    headers = points.get_headers("acme", "main")
    same((headers.headers, headers.sensitive), ({"X-B": "2"}, ["Authorization"]))


def messages(client: api.Svix) -> None:
    attempts, since = client.message_attempt, datetime.now(timezone.utc) - timedelta(minutes=1)
    message = api.MessageIn(event_type="order.paid", payload={"n": 1}, event_id="o-1", channels=["eu"], tags=["t"])
    sent = client.message.create("acme", message)
    body, headers = verified(SECRET)
    same((body, headers["svix-id"], headers["authorization"]), ('{"n":1}', sent.id, "Bearer abc"))
    refused(409, lambda: client.message.create("acme", message))
    refused(422, lambda: client.message.create("acme", message_in_raw("order.paid", "text")))
    same(client.message.get("acme", "o-1", api.MessageGetOptions(with_content=True)).payload, {"n": 1})
    filters = api.MessageListOptions(channel="eu", tag="t", event_types=["order.paid", "other"], after=since)
    same([found.id for found in client.message.list("acme", filters).data], [sent.id])

    (attempt,) = until(1, lambda: attempts.list_by_msg("acme", sent.id).data)
    same(attempts.get("acme", "o-1", attempt.id).response, "thanks")
    same([found.status for found in attempts.list_attempted_messages("acme", "main").data], [0])
    same([found.uid for found in attempts.list_attempted_destinations("acme", sent.id).data], ["main"])
    client.endpoint.rotate_secret("acme", "main", api.EndpointSecretRotateIn())
    rotated = client.endpoint.get_secret("acme", "main").key
    attempts.resend("acme", sent.id, "main")
    same(verified(rotated)[1]["svix-id"], sent.id)
    successes = api.MessageAttemptListByEndpointOptions(status=api.MessageStatus.SUCCESS)
    both = until(2, lambda: attempts.list_by_endpoint("acme", "main", successes).data)
    same([found.trigger_type for found in both], [1, 0])
    same(client.endpoint.get_stats("acme", "main").success, 1)

    client.endpoint.patch("acme", "main", api.EndpointPatch(disabled=True))
    missed = client.message.create("acme", api.MessageIn(event_type="order.paid", payload={"n": 2}))
    client.endpoint.patch("acme", "main", api.EndpointPatch(disabled=False))
    same(client.endpoint.recover("acme", "main", api.RecoverIn(since=since)).task, "endpoint.recover")
    client.endpoint.replay_missing("acme", "main", api.ReplayIn(since=since))
    same(verified(SECRET)[1]["svix-id"], missed.id)
    example = client.endpoint.send_example("acme", "main", api.EventExampleIn(event_type="order.paid"))
    same((example.payload, verified(rotated)[1]["svix-id"]), ({"example": True}, example.id))

    attempts.expunge_content("acme", sent.id, attempt.id)
    same(attempts.get("acme", sent.id, attempt.id).response, "EXPUNGED")
    client.message.expunge_content("acme", sent.id)
    same(client.message.get("acme", sent.id, api.MessageGetOptions(with_content=True)).payload, {"expired": True})
    refused(501, lambda: client.message.expunge_all_contents("acme"))


def portal(client: api.Svix) -> None:
    def customer(read_only: bool) -> api.Svix:
        access = api.AppPortalAccessIn(read_only=read_only, expiry=3600)
        return connect(client.authentication.app_portal_access("acme", access).token)

    reader, manager = customer(True), customer(False)
    same(len(reader.endpoint.list("acme").data), 1)
    refused(403, lambda: reader.endpoint.delete("acme", "main"))
    reader.authentication.logout()
    refused(401, lambda: reader.endpoint.list("acme"))
    manager.endpoint.delete("acme", "main")
    client.authentication.expire_all("acme", api.ApplicationTokenExpireIn())
    refused(401, lambda: manager.endpoint.list("acme"))


def main() -> None:
    receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
    threading.Thread(target=receiver.serve_forever, daemon=True).start()
    client = connect(os.environ["SVIX_AUTH_TOKEN"])
    if not IS_OLD:
        client.health.get()
    event_types(client)
    applications(client)
    endpoints(client, f"http://127.0.0.1:{receiver.server_port}/hook")
    messages(client)
    portal(client)
    client.application.delete("acme")
    refused(404, lambda: client.application.get("acme"))
    print(f"svix {svix.__version__} has been everywhere")


if __name__ == "__main__":
    main()
