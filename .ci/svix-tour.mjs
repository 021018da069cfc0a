// Takes Svix's JavaScript SDK through every operation. The arguments are the package and the server's URL.
// It runs on the current SDK and on one of the 1.x line, which has other names for a few things.

import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

// The current SDK expects this global, which came with Node 19.
if (!("crypto" in globalThis)) Object.assign(globalThis, { crypto: webcrypto });

const [name, serverUrl] = process.argv.slice(2);
/** @type {typeof import("svix")} */
const { Svix, Webhook, messageInRaw } = await import(name);
const isOld = name === "svix-1";
const [RATE, TYPES] = isOld ? ["rateLimit", "filterTypes"] : ["throttleRate", "eventTypes"];
const SECRET = "c2VjcmV0LXNlY3JldC1zZWNyZXQtMTIz";
/** @type {(found: unknown, expected: unknown) => void} */
const same = assert.deepEqual;

/** @type {{body: string, headers: Record<string, string>}[]} */
const received = [];
const receiver = createServer(async (request, response) => {
  received.push({ body: await text(request), headers: /** @type {Record<string, string>} */ (request.headers) });
  response.end("thanks");
});
await once(receiver.listen(0, "127.0.0.1"), "listening");
const url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (receiver.address()).port}/hook`;

/** @param {string} token */
const connect = (token) => new Svix(token, { serverUrl });
const client = connect(process.env.SVIX_AUTH_TOKEN ?? "");

/** @type {(code: number, call: Promise<unknown>) => Promise<void>} */
const refused = (code, call) => assert.rejects(call, { code });

/** @type {(owner: object, old: string, current: string) => Function} */
const either = (owner, old, current) => Reflect.get(owner, isOld ? old : current).bind(owner);

/**
 * @template T
 * @param {number} count
 * @param {() => Promise<{data: T[]}>} read
 */
async function until(count, read) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await setTimeout(20)) {
    const { data } = await read();
    if (data.length === count) return data;
  }
  throw new Error(`there were never ${count}`);
}

/**
 * The next delivery, checked by the SDK from the svix- headers alone.
 * @param {string} secret
 */
async function verified(secret) {
  const [{ body, headers }] = (await until(1, async () => ({ data: received }))).splice(0);
  new Webhook(secret).verify(body, Object.fromEntries(Object.entries(headers).filter(([it]) => it.startsWith("svix-"))));
  return { body, headers, id: headers["svix-id"] };
}

async function eventTypes() {
  const types = client.eventType;
  const schemas = { 1: { required: ["never"], examples: [{ example: true }] } };
  same((await types.create({ name: "order.paid", description: "Paid", schemas })).schemas, schemas);
  same((await either(types, "update", "upsert")("order.old", { description: "Old" })).description, "Old");
  same((await types.patch("order.old", { deprecated: true })).deprecated, true);
  await types.delete("order.old");
  same((await types.get("order.old")).archived, true);
  same((await types.list()).data.map((entry) => entry.name), ["order.paid"]);
  const specRaw = "openapi: 3.1.0\nwebhooks:\n  order.sent:\n    post:\n      description: Sent\n";
  same((await types.importOpenapi({ specRaw })).data.modified, ["order.sent"]);
}

async function applications() {
  const apps = client.application;
  const made = await apps.create({ name: "Acme", uid: "acme", [RATE]: 500 });
  same(Reflect.get(await apps.get("acme"), RATE), 500);
  await refused(409, apps.create({ name: "Again", uid: "acme" }));
  await refused(422, apps.create({ name: "Bad", uid: "a b" }));
  same((await apps.getOrCreate({ name: "Again", uid: "acme" })).id, made.id);
  same((await either(apps, "update", "upsert")(made.id, { name: "Acme Ltd", uid: "acme" })).name, "Acme Ltd");
  same((await apps.patch("acme", { metadata: { plan: "pro" } })).metadata, { plan: "pro" });
  const first = await apps.list({ limit: 1 });
  const second = await apps.list({ limit: 1, iterator: first.iterator });
  same([first.done, second.done, second.data[0].id], [false, true, made.id]);
}

async function endpoints() {
  const points = client.endpoint;
  const fields = { url, uid: "main", [TYPES]: ["order.paid"] };
  const made = await points.create("acme", { ...fields, secret: SECRET, headers: { "X-A": "1" } });
  same((await either(points, "update", "upsert")("acme", made.id, { ...fields, [RATE]: 900 }))[RATE], 900);
  same((await points.patch("acme", "main", { description: "Orders" })).description, "Orders");
  same(Reflect.get(await points.get("acme", "main"), TYPES), ["order.paid"]);
  same((await points.list("acme")).data.map((point) => point.id), [made.id]);
  same((await points.getSecret("acme", "main")).key, `whsec_${SECRET}`);
  same((await points.getHeaders("acme", "main")).headers, { "X-A": "1" });
  await either(points, "updateHeaders", "setHeaders")("acme", "main", { headers: { Authorization: "Bearer abc" } });
  await points.patchHeaders("acme", "main", { headers: { "X-B": "2" } });
  same(await points.getHeaders("acme", "main"), { headers: { "X-B": "2" }, sensitive: ["Authorization"] });
}

async function messages() {
  const { endpoint, message, messageAttempt: attempts } = client;
  const since = new Date(Date.now() - 60_000);
  const order = { eventType: "order.paid", payload: { n: 1 }, eventId: "o-1", channels: ["eu"], tags: ["t"] };
  const sent = await message.create("acme", order);
  const { body, headers, id } = await verified(SECRET);
  same([body, id, headers.authorization], ['{"n":1}', sent.id, "Bearer abc"]);
  await refused(409, message.create("acme", order));
  await refused(422, message.create("acme", messageInRaw("order.paid", "text")));
  same((await message.get("acme", "o-1", { withContent: true })).payload, { n: 1 });
  const filters = { channel: "eu", tag: "t", eventTypes: ["order.paid", "other"], after: since };
  same((await message.list("acme", filters)).data.map((found) => found.id), [sent.id]);

  const [attempt] = await until(1, () => attempts.listByMsg("acme", sent.id));
  same((await attempts.get("acme", "o-1", attempt.id)).response, "thanks");
  same((await attempts.listAttemptedMessages("acme", "main")).data.map((found) => found.status), [0]);
  same((await attempts.listAttemptedDestinations("acme", sent.id)).data.map((found) => found.uid), ["main"]);
  await endpoint.rotateSecret("acme", "main", {});
  const rotated = (await endpoint.getSecret("acme", "main")).key;
  await attempts.resend("acme", sent.id, "main");
  same((await verified(rotated)).id, sent.id);
  const both = await until(2, () => attempts.listByEndpoint("acme", "main", { status: 0 }));
  same(both.map((found) => found.triggerType), [1, 0]);
  same((await endpoint.getStats("acme", "main")).success, 1);

  await endpoint.patch("acme", "main", { disabled: true });
  const missed = await message.create("acme", { eventType: "order.paid", payload: { n: 2 } });
  await endpoint.patch("acme", "main", { disabled: false });
  same((await endpoint.recover("acme", "main", { since })).task, "endpoint.recover");
  await endpoint.replayMissing("acme", "main", { since });
  same((await verified(SECRET)).id, missed.id);
  const example = await endpoint.sendExample("acme", "main", { eventType: "order.paid" });
  same([example.payload, (await verified(rotated)).id], [{ example: true }, example.id]);

  await attempts.expungeContent("acme", sent.id, attempt.id);
  same((await attempts.get("acme", sent.id, attempt.id)).response, "EXPUNGED");
  await message.expungeContent("acme", sent.id);
  same((await message.get("acme", sent.id, { withContent: true })).payload, { expired: true });
  await refused(501, message.expungeAllContents("acme"));
}

async function portal() {
  /** @param {boolean} readOnly */
  const customer = async (readOnly) =>
    connect((await client.authentication.appPortalAccess("acme", { readOnly, expiry: 3600 })).token);
  const [reader, manager] = [await customer(true), await customer(false)];
  same((await reader.endpoint.list("acme")).data.length, 1);
  await refused(403, reader.endpoint.delete("acme", "main"));
  await reader.authentication.logout();
  await refused(401, reader.endpoint.list("acme"));
  await manager.endpoint.delete("acme", "main");
  await client.authentication.expireAll("acme", {});
  await refused(401, manager.endpoint.list("acme"));
}

if (!isOld) await client.health.get();
for (const stop of [eventTypes, applications, endpoints, messages, portal]) await stop();
await client.application.delete("acme");
await refused(404, client.application.get("acme"));
console.log(`${name} has been everywhere`);
receiver.close();
receiver.closeAllConnections();
