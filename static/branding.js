// For the form that sets the brand: takes the logo from a file, and keeps the preview as the fields are.

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

const [name, color, swatch, logo, chooser] = ["name", "accentColor", "swatch", "logo", "logo-file"].map(field);

function preview() {
  for (const place of document.querySelectorAll("#preview .brand span")) place.textContent = name.value.trim() || "Webhooks";
  const digits = /^#?([\da-f]{6}|[\da-f]{3})$/i.exec(color.value.trim())?.[1];
  if (digits) document.getElementById("accent")?.setAttribute("href", `/console/brand/accent/${digits}`);
  if (digits?.length === 6) swatch.value = `#${digits}`;
  if (!logo.value.startsWith("data:image/")) return;
  for (const image of document.querySelectorAll("#preview .logo")) image.setAttribute("src", logo.value);
}

swatch.addEventListener("input", () => (color.value = swatch.value));
chooser.addEventListener("change", () => {
  const reader = new FileReader();
  reader.addEventListener("load", () => {
    logo.value = String(reader.result);
    preview();
  });
  if (chooser.files?.[0]) reader.readAsDataURL(chooser.files[0]);
});
document.addEventListener("input", preview);
// A form that was refused comes back with what was typed.
if (document.getElementById("refusal")) preview();
