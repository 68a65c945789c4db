// Confirms and corrects what streams measure, singly or in bulk, with name completion and undo.
import { call } from "./api.js";
import { count, find, findAll, make, messageOf, on, toast } from "./dom.js";

/** @typedef {{stream: string, property?: string}} Label */

/** @param {Label[]} labels */
async function label(labels) {
  const before = await call("POST", "/api/v1/labels", { labels });
  sessionStorage.setItem("undo", JSON.stringify(before.labels));
  location.reload();
}

function offerUndo() {
  /** @type {Label[]} */
  const labels = JSON.parse(sessionStorage.getItem("undo") ?? "[]");
  sessionStorage.removeItem("undo");
  if (!labels.length) return;
  const undo = () => call("POST", "/api/v1/labels", { labels }).then(() => location.reload(), (error) => toast(messageOf(error)));
  toast(`Saved for ${count(labels.length, "stream")}. The others are being judged again.`, make("button", { name: "undo", onclick: undo }, "Undo"));
}

/** @param {Element} form @returns {HTMLInputElement} */
function field(form) {
  return find(form, "[name=property]", HTMLInputElement);
}

/** @param {HTMLElement} root */
export function start(root) {
  offerUndo();
  on(root, "submit", "[data-stream]", (form) => label([{ stream: form.dataset.stream ?? "", property: field(form).value }]));
  on(root, "click", "[data-property]", (button) => label([{ stream: button.closest("form")?.dataset.stream ?? "", property: button.dataset.property }]));
  on(root, "input", "[name=property]", async (input) => {
    if (!(input instanceof HTMLInputElement)) return;
    const typed = input.value;
    /** @type {string[]} */
    const names = await call("GET", `/api/v1/properties?search=${encodeURIComponent(typed)}`);
    // Browsers offer only the options whose value or label holds what was typed.
    if (input.value === typed) input.list?.replaceChildren(...names.map((name) => make("option", { value: name, label: name.replaceAll("_", " ") })));
  });

  const bulk = root.querySelector(".bulk");
  if (!bulk) return;
  const boxes = findAll(root, "[name=chosen]", HTMLInputElement);
  const chosen = () => boxes.flatMap((box) => (box.checked && box.form ? [box.form] : []));
  on(root, "change", "[type=checkbox]", (box) => {
    if (box instanceof HTMLInputElement && box.name === "all") boxes.forEach((other) => (other.checked = box.checked));
    const n = chosen().length;
    find(bulk, "[data-chosen]", HTMLElement).textContent = n ? `${n} chosen` : "Choose all";
    bulk.querySelectorAll("button, [name=property]").forEach((control) => control.toggleAttribute("disabled", !n));
  });
  on(root, "submit", ".bulk", (_, event) => {
    // Enter in the field presses the first button, but means the field.
    const pressed = event instanceof SubmitEvent && event.submitter?.getAttribute("name");
    const same = pressed === "apply" || document.activeElement === field(bulk);
    const labels = chosen().map((form) => ({ stream: form.dataset.stream ?? "", property: field(same ? bulk : form).value })).filter((l) => l.property);
    return labels.length ? label(labels) : toast("Type a property first.");
  });
}
