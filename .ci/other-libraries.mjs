// Reads a request with libraries that receivers use, for the tests of wire formats.
//
//   node other-libraries.mjs CHECK REQUEST.json [KEY]
//
// The file has `headers` and `body`. What the library makes of them is printed as JSON.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import process from "node:process";

import { verify } from "@octokit/webhooks-methods";
import { CloudEvent, HTTP } from "cloudevents";
import nacl from "tweetnacl";

const [check, file, key] = process.argv.slice(2);

/** @type {{headers: Record<string, string>, body: string}} */
const { headers, body } = JSON.parse(readFileSync(file, "utf8"));

/** @type {Record<string, () => unknown>} */
const checks = {
  octokit: () => verify(key, body, headers["x-hub-signature-256"]),

  cloudevents() {
    const event = HTTP.toEvent({ headers, body });
    return event instanceof CloudEvent && event.validate() && event;
  },

  // For each signature in turn, whether it is this public key's.
  tweetnacl() {
    const signed = Buffer.from(`${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`);
    const publicKey = Buffer.from(key.replace("whpk_", ""), "base64");
    const signatures = headers["webhook-signature"].split(" ").map((entry) => Buffer.from(entry.replace("v1a,", ""), "base64"));
    return signatures.map((signature) => nacl.sign.detached.verify(signed, signature, publicKey));
  },
};

console.log(JSON.stringify(await checks[check]()));
