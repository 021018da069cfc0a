// The `oidc-provider` package on loopback, for the tests of single sign-on and of client credentials.
//
//   node oidc-provider.mjs CONFIGURATION.json ACCOUNTS.json
//
// The first file is the package's own configuration. The second has each subject's claims, and is read whenever they are
// needed, so that a test can change them. The package's login page takes a subject as the login, and any password.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";

import Provider from "oidc-provider";

const [configurationFile, accountsFile] = process.argv.slice(2);

/** @type {import("oidc-provider").FindAccount} */
function findAccount(_context, subject) {
  /** @type {Record<string, Record<string, unknown>>} */
  const accounts = JSON.parse(readFileSync(accountsFile, "utf8"));
  return { accountId: subject, claims: () => ({ ...accounts[subject], sub: subject }) };
}

const server = createServer();
server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  /** @type {import("oidc-provider").Configuration} */
  const configuration = JSON.parse(readFileSync(configurationFile, "utf8"));
  const provider = new Provider(`http://127.0.0.1:${port}`, { ...configuration, findAccount });
  provider.on("grant.success", () => console.log("issued a token"));
  server.on("request", provider.callback());
  console.log(`listening on ${provider.issuer}`);
});
