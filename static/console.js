// Conveniences for the console: copy buttons, menus that close, "/" to search, and pages that keep themselves current.
// Every page and form works without this file.

/** How long a copy button shows its tick, in milliseconds. */
const COPIED_MS = 1500;

/** How long a refresh may take before it counts as failed, in milliseconds. */
const PATIENCE_MS = 15_000;

/** When the page last had news from the server. */
let currentAt = new Date();

/**
 * Puts text on the clipboard. The Clipboard API exists only on https and localhost, and a console on a private
 * network is often neither. In a frame it also needs the parent's leave.
 * @param {string} text
 */
async function copyText(text) {
  if (window.isSecureContext && parent === window) return navigator.clipboard.writeText(text);
  /** @param {ClipboardEvent} event */
  const supply = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply, { once: true });
  document.execCommand("copy");
}

/**
 * Copies a button's `data-copy`, or what its `data-copy-from` address serves: HTML cannot hold a body's exact bytes,
 * because parsers rewrite carriage returns.
 * @param {HTMLElement} button
 */
async function copyFrom(button) {
  const { copy, copyFrom: address } = button.dataset;
  const response = address ? await fetch(address, { redirect: "error" }) : new Response(copy);
  if (!response.ok) return announce("Could not copy. Reload the page and try again.");
  await copyText(await response.text());
  announce("Copied");
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), COPIED_MS);
}

/**
 * Tells a screen reader what just happened.
 * @param {string} message
 */
function announce(message) {
  document.getElementById("announcer")?.replaceChildren(message);
}

/** @param {Element | null} kept The element whose menu stays open. */
function closeMenus(kept) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(kept)) menu.removeAttribute("open");
  }
}

/**
 * Whether `shown` can be updated into `fresh`, rather than replaced by it.
 * @param {Node} shown
 * @param {Node} fresh
 */
function corresponds(shown, fresh) {
  const id = (/** @type {Node} */ node) => (node instanceof Element ? node.getAttribute("id") : null);
  return shown.nodeName === fresh.nodeName && id(shown) === id(fresh);
}

/**
 * Makes `shown` look like `fresh` by changing only what differs. Nodes that stay keep their focus, selection, scroll
 * position and typed text, and the reader keeps the say over which `details` are open.
 * @param {Node} shown
 * @param {Node} fresh
 */
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  // A form keeps its idempotency key, so that two clicks are one submission even with a refresh between them.
  if (shown.matches("[name=_once]")) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }

  // Blank text is left out of the pairing. It corresponds to any other text, and would pair rows with their neighbours.
  const content = (/** @type {Node} */ node) => [...node.childNodes].filter((child) => child.nodeValue?.trim() !== "");
  const unmatched = content(shown);
  for (const child of content(fresh)) {
    const index = unmatched.findIndex((candidate) => corresponds(candidate, child));
    const passed = unmatched.splice(0, index + 1);
    const match = passed.pop();
    for (const gone of passed) gone.remove();
    if (match) morph(match, child);
    else shown.insertBefore(child, unmatched[0] ?? null);
  }
  for (const gone of unmatched) gone.remove();
}

/** Refetches the page after `main`'s `data-refresh` seconds, for as long as the server keeps asking for that. */
async function keepCurrent() {
  const main = document.querySelector("main");
  while (main && Number(main.dataset.refresh)) {
    await new Promise((wake) => setTimeout(wake, Number(main.dataset.refresh) * 1000));
    if (document.hidden) await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
    // While the server restarts there is no answer; the page stays as it is and asks again.
    tellWhyStalled(await refresh(main).catch(() => "The server cannot be reached. It will keep trying."));
  }
}

/**
 * A page that looks live and is not would mislead whoever is watching it.
 * @param {string | null} why
 */
function tellWhyStalled(why) {
  const notice = document.getElementById("stalled");
  if (!why) currentAt = new Date();
  const message = why ? `This page stopped updating at ${currentAt.toISOString().slice(11, 19)} UTC. ${why}` : "";
  if (message && notice?.hidden) announce(message);
  notice?.querySelector("p")?.replaceChildren(message);
  notice?.toggleAttribute("hidden", !why);
}

/**
 * @param {HTMLElement} main
 * @returns {Promise<string | null>} Why the page could not be brought up to date, if it could not.
 */
async function refresh(main) {
  const headers = { "Hookwell-Refresh": "true" };
  const response = await fetch(location.href, { headers, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.type === "opaqueredirect" || response.status === 403) {
    document.dispatchEvent(new Event("signedout"));
    return "Your sign-in has ended.";
  }
  if (response.status === 404) return "What it shows no longer exists.";
  if (!response.ok) return `The server answered ${response.status}. It will keep trying.`;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const seconds = page.querySelector("main")?.dataset.refresh;
  if (seconds === undefined) return "Something other than the console answered. It will keep trying.";
  main.dataset.refresh = seconds;
  for (const region of main.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) morph(region, fresh);
  }
  return null;
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  closeMenus(target);
  const button = target.closest(".copy");
  if (button instanceof HTMLElement) void copyFrom(button);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    document.activeElement?.closest(".menu")?.querySelector("summary")?.focus();
    closeMenus(null);
  } else if (event.key === "/" && !document.activeElement?.matches("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
});

// A figure that was worked out from a form's fields is no longer true once they change.
document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) target.form?.querySelector("[data-until-edited]")?.remove();
});

// The server does not read a form that is over its limit, and so could not give back what was typed.
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLTextAreaElement) || !target.form?.dataset.mostBytes) return;
  const fields = [...new FormData(target.form)].map(([name, value]) => [name, typeof value === "string" ? value : ""]);
  // A line break is sent as CRLF.
  const bytes = new URLSearchParams(fields).toString().replaceAll("%0A", "%0D%0A").length;
  const excess = Math.ceil(100 - (100 * Number(target.form.dataset.mostBytes)) / bytes);
  target.setCustomValidity(excess > 0 ? `This is too long to send. Take out about ${String(excess)}% of it.` : "");
});

// A file chooser that names a field in `data-fills` puts the file's text there, so forms need no upload.
document.addEventListener("change", async ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const [field, file] = [document.getElementById(target.dataset.fills ?? ""), target.files?.[0]];
  if (!(field instanceof HTMLTextAreaElement) || !file) return;
  // Laying out megabytes of text takes seconds, so a note stands in for a field with that much.
  field.hidden = file.size > 256 * 1024;
  document.getElementById(`${field.id}-unshown`)?.toggleAttribute("hidden", !field.hidden);
  field.value = await file.text();
});

void keepCurrent();
