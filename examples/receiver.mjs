// A webhook receiver to copy, for the `hookwell`, `nerova` and `neltava` profiles. Needs Node 18 and nothing else.
//
//   WEBHOOK_SECRET=whsec_... node receiver.mjs
//
// PORT is 9000 unless set; 0 picks a free one. SIGNATURE_HEADER is hookwell-signature unless set; the other profiles
// send nerova-signature and x-neltava-signature. For Hookwell to reach this machine, serve with
// `--allow-http --allow-network 127.0.0.0/8`.

import { createHmac, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";

const TOLERANCE_SECONDS = 300;
const MAX_BODY_BYTES = 4 * 1024 * 1024;

const secret = process.env.WEBHOOK_SECRET?.trim() ?? "";
const signatureHeader = (process.env.SIGNATURE_HEADER ?? "hookwell-signature").trim().toLowerCase();
if (!secret) {
  console.error("Set WEBHOOK_SECRET to the endpoint's secret, whsec_ included.");
  process.exit(2);
}

/**
 * Delivery is at least once. In production, keep these ids in a unique column, written in the same transaction as
 * the work that the event causes.
 * @type {Set<string>}
 */
const handled = new Set();

/**
 * Your work goes here. Events can arrive out of order, so compare their times. If this throws, Hookwell retries.
 * @param {{id: string, type: string, data: unknown}} event
 */
function handle(event) {
  console.log(`verified ${event.id} ${event.type}`);
}

/**
 * Checks a header of the form `t=<unix seconds>,v1=<hex>[,v1=<hex>]`.
 * @param {string} header
 * @param {Buffer} body The bytes as they arrived. JSON that was parsed and written again will not verify.
 * @returns {[number, string] | null} The status and reason to refuse with, or null if the request is genuine.
 */
function refusal(header, body) {
  const fields = header.split(",").map((field) => field.trim());
  const timestamp = fields.find((field) => field.startsWith("t="))?.slice(2) ?? "";
  if (!/^\d{1,12}$/.test(timestamp)) return [401, `the ${signatureHeader} header is missing or malformed`];

  // The key is the whole secret. After a rotation there are two signatures, and either will do.
  const expected = Buffer.from(`v1=${createHmac("sha256", secret).update(`${timestamp}.`).update(body).digest("hex")}`);
  const offered = fields.map((field) => Buffer.from(field));
  if (!offered.some((field) => field.length === expected.length && timingSafeEqual(field, expected))) {
    return [401, "no signature matches"];
  }
  if (Math.abs(Date.now() / 1000 - Number(timestamp)) > TOLERANCE_SECONDS) {
    return [400, `the timestamp is more than ${TOLERANCE_SECONDS} seconds away`];
  }
  return null;
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<[number, string]>} The status and text to answer with.
 */
async function receive(request) {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    return [400, `Content-Length must be given, and at most ${MAX_BODY_BYTES}`];
  }
  const body = Buffer.concat(await request.toArray());
  const refused = refusal(String(request.headers[signatureHeader] ?? ""), body);
  if (refused) return refused;

  // The id comes from the body, because this signature does not cover the headers.
  const event = JSON.parse(body.toString());
  if (typeof event?.id !== "string") return [400, "the body is not an event envelope"];
  if (handled.has(event.id)) {
    console.log(`duplicate ${event.id}`);
  } else {
    handle(event);
    handled.add(event.id);
  }
  return [200, "ok"];
}

const server = createServer(async (request, response) => {
  try {
    const [status, text] = await receive(request);
    if (status !== 200) console.error(`refused: ${text}`);
    response.writeHead(status, { "content-type": "text/plain" }).end(text);
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
});

server.listen(Number(process.env.PORT ?? 9000), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`listening on http://127.0.0.1:${port}`);
});
