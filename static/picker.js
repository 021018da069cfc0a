// The pickers of event types and of tenants: a search that narrows one, and a `*` that gives way to particular types.
// Without this file the whole list shows, and the server drops the `*`.

/**
 * Shows the types whose name or description has every one of the words, under their families.
 * @param {Element} picker
 * @param {string} search
 */
function narrow(picker, search) {
  const words = search.toLowerCase().split(/\s+/);
  for (const choice of picker.querySelectorAll(".types .check")) {
    const family = choice.closest(".family")?.querySelector(":scope > .check input")?.getAttribute("value") ?? "";
    const text = `${family} ${choice.textContent}`.toLowerCase();
    choice.toggleAttribute("hidden", !words.every((word) => text.includes(word)));
  }
  for (const family of picker.querySelectorAll(".family")) {
    family.toggleAttribute("hidden", !family.querySelector(".types .check:not([hidden])"));
  }
  picker.querySelector(".unmatched")?.toggleAttribute("hidden", Boolean(picker.querySelector(".family:not([hidden])")));
}

document.addEventListener("input", ({ target }) => {
  const picker = document.querySelector(".picker");
  if (!picker || !(target instanceof HTMLInputElement)) return;
  if (target.id === "picker-search") return narrow(picker, target.value);

  const [all, byDefault] = [picker.querySelector("input"), document.querySelector("[name=_allByDefault]")];
  if (!all || !byDefault || !["eventFilters", "otherFilters"].includes(target.name)) return;
  if (target !== all) all.checked = false;
  byDefault.remove();
});

// Enter in the search would submit the form.
document.getElementById("picker-search")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter") event.preventDefault();
});
