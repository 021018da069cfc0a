// For the portal in a frame: tells the parent how tall the page is, and when the session has ended.

/** @param {string[]} origins The sites that may frame the portal. */
function liveInFrame(origins) {
  const root = document.documentElement;
  root.classList.add("framed");

  // A message to any other is dropped, with a warning in the browser's console.
  const parentOrigin = location.ancestorOrigins?.[0] ?? "";
  const targets = origins.includes(parentOrigin) ? [parentOrigin] : origins;
  /** @param {{ type: "portal.height", height: number } | { type: "portal.ended", reason: string }} message */
  const tell = (message) => targets.forEach((origin) => parent.postMessage(message, origin));

  let hasEnded = false;
  /** @param {string} reason */
  const end = (reason) => {
    if (!hasEnded) tell({ type: "portal.ended", reason });
    hasEnded = true;
  };
  document.addEventListener("signedout", () => end("session"));

  document.addEventListener("DOMContentLoaded", () => {
    const measure = () => tell({ type: "portal.height", height: Math.ceil(root.getBoundingClientRect().height) });
    // A frame that is out of sight is not drawn, and so gets no word from an observer.
    measure();
    new ResizeObserver(measure).observe(root);

    const reason = document.querySelector("[data-ended]")?.getAttribute("data-ended");
    if (reason) end(reason);
    if (root.dataset.endsIn) setTimeout(() => end("session"), Number(root.dataset.endsIn) * 1000);

    // The parent is still scrolled to the button that was pressed, which can be far below the answer.
    document.querySelector("#refusal, .flash, #secret")?.scrollIntoView({ block: "nearest" });
  });
}

if (parent !== window) liveInFrame(document.currentScript?.dataset.origins?.split(" ") ?? []);
