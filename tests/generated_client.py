"""Uses a client that openapi-python-client has generated from a server's own document, as an application would.

tests/it/openapi.rs generates the package `hookwell_client`, type-checks this against it, and runs it with the server's
URL, an admin's key and a receiver's URL.
"""

import sys
from typing import TypeVar

from hookwell_client import AuthenticatedClient
from hookwell_client import models as m
from hookwell_client.api.catalog import put_version
from hookwell_client.api.deliveries import list_deliveries, poll_attempts
from hookwell_client.api.endpoints import create_endpoint, get_endpoint, list_endpoints, update_endpoint
from hookwell_client.api.events import poll_feed, publish_event, publish_mixed_batch
from hookwell_client.api.instance import get_health
from hookwell_client.api.tenants import create_portal_link, put_tenant

T = TypeVar("T")


def ok(reply: T | m.Problem | None) -> T:
    if reply is None or isinstance(reply, m.Problem):
        sys.exit(f"refused: {reply}")
    return reply


def same(found: T, expected: T) -> None:
    if found != expected:
        sys.exit(f"expected {expected!r}, found {found!r}")


def main(server: str, key: str, receiver: str) -> None:
    client = AuthenticatedClient(server, token=key)
    same(ok(get_health.sync(client=client))["status"], "ok")
    tenant = ok(put_tenant.sync("acme", client=client, body=m.PutTenantRequest(display_name="Acme"))).id
    ok(create_portal_link.sync(tenant, client=client, body=m.PortalLinkInput()))

    wanted = m.EndpointInput(url=receiver, event_filters=["order.*"], headers=m.StringMap.from_dict({"x-team": "a"}))
    created = ok(create_endpoint.sync(tenant, client=client, body=wanted, idempotency_key="create"))
    listed: list[m.Endpoint] = ok(list_endpoints.sync(tenant, client=client))
    edit = m.UpdateEndpointRequest.from_dict(listed[0].to_dict())
    edit.description = "Billing"
    ok(update_endpoint.sync(tenant, created.id, client=client, body=edit, idempotency_key="edit"))
    same(ok(get_endpoint.sync(tenant, created.id, client=client)).description, "Billing")

    rename = m.PatchOperation(op=m.PatchVerb.MOVE, from_="/total_minor", path="/total")
    version = m.PutVersionRequest(downgrades=m.Downgrades())
    version.downgrades["order.paid"] = [rename]
    ok(put_version.sync("2027-01-15", client=client, body=version))

    event = m.NewTenantEvent(tenant_id=tenant, type_="order.paid", data={"total_minor": 1250})
    receipt = ok(publish_mixed_batch.sync(client=client, body=m.NewMixedBatch(events=[event]))).items[0]
    envelope = ok(poll_feed.sync(tenant, client=client)).items[0]
    same((envelope.id, envelope.occurred_at), (receipt.id, receipt.occurred_at))
    same(envelope.data.object_, {"total_minor": 1250})
    attempt = ok(poll_attempts.sync(tenant, client=client, wait_seconds=30)).items[0]
    page: m.DeliveryPage = ok(list_deliveries.sync(tenant, client=client, status=m.DeliveryStatus.SUCCEEDED))
    same([delivery.id for delivery in page.items], [attempt.delivery_id])

    refusal = publish_event.sync("nobody", client=client, body=m.NewEvent(type_="order.paid", data={}))
    same(refusal.code if isinstance(refusal, m.Problem) else None, m.ErrorCode.NOT_FOUND)


if __name__ == "__main__":
    main(*sys.argv[1:])
