// A small application that has the portal in one of its pages. Needs Node 18 and nothing else.
//
//   hookwell serve --portal-origin http://localhost:3000
//   HOOKWELL_KEY=hwk_... node portal.mjs
//
// Then open http://localhost:3000. The key needs the scope webhook:manage. HOOKWELL_URL is http://127.0.0.1:8080, TENANT
// is default and PORT is 3000, unless set.

import { createServer } from "node:http";

const hookwell = new URL(process.env.HOOKWELL_URL?.trim() || "http://127.0.0.1:8080");
const key = process.env.HOOKWELL_KEY?.trim();
const port = Number(process.env.PORT ?? 3000);
if (!key) {
  console.error("Set HOOKWELL_KEY to an API key with the scope webhook:manage.");
  process.exit(2);
}

/** Your own sign-in goes here. Whoever gets a tenant's link can read its events, so never take the tenant from the request. */
function signedInCustomer() {
  return { tenant: process.env.TENANT?.trim() || "default", email: "customer@example.com" };
}

/**
 * A link works once, so ask for one each time that the frame loads. The key stays on this server.
 * @param {{tenant: string, email: string}} customer
 * @returns {Promise<string>}
 */
async function portalLink({ tenant, email }) {
  const response = await fetch(new URL(`/api/v1/tenants/${encodeURIComponent(tenant)}/portal-links`, hookwell), {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: JSON.stringify({ actor: email, theme: "light", returnUrl: `http://localhost:${port}/`, expiresInSeconds: 60 }),
  });
  const reply = /** @type {{url: string, detail: string}} */ (await response.json());
  if (!response.ok) throw new Error(reply.detail);
  return reply.url;
}

const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Webhooks · Example</title>
<style>
  body { max-width: 1100px; margin: 0 auto; padding: 24px 16px; background: #f6f6f8; font: 15px/1.5 system-ui, sans-serif; }
  iframe { display: block; width: 100%; height: 480px; border: 0; border-radius: 10px; outline: 1px solid #d8d8de; }
</style>
<h1>Webhooks</h1>
<p id="ended" hidden>Your session has ended. <a href="/">Carry on</a></p>
<iframe src="/portal" title="Webhook settings"></iframe>
<script type="module">
  const frame = document.querySelector("iframe");
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data.type === "portal.height") frame.style.height = data.height + "px";
    if (data.type === "portal.ended") document.getElementById("ended").hidden = false;
  });
</script>
</html>`;

const server = createServer(async (request, response) => {
  response.setHeader("cache-control", "no-store");
  if (request.url === "/") return void response.writeHead(200, { "content-type": "text/html" }).end(page);
  if (request.url !== "/portal") return void response.writeHead(404).end();
  try {
    response.writeHead(303, { location: await portalLink(signedInCustomer()) }).end();
  } catch (error) {
    console.error(`No portal link from ${hookwell.origin}: ${error}`);
    response.writeHead(502, { "content-type": "text/plain" }).end("Webhook settings cannot be shown just now.");
  }
});
server.listen(port, "127.0.0.1", () => console.log(`Open http://localhost:${port}`));
