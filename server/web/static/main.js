// What every page does. An element with data-module="name" is handed to the start function of name.js.
import { call, fragment } from "./api.js";
import { filled, find, findAll, make, on, problem } from "./dom.js";

find(document, "#theme", HTMLButtonElement).onclick = () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
};

on(document.body, "change", "[data-submit-on-change] :is(select, [type=checkbox])", (control) => control.closest("form")?.requestSubmit());
on(document.body, "submit", "form[data-download]", (form) => {
  if (!(form instanceof HTMLFormElement)) return;
  const extension = find(form, "option:checked", HTMLOptionElement).dataset.extension;
  make("a", { href: `${form.action}?${filled(form)}`, download: `${form.dataset.download}${extension}` }).click();
});
on(document.body, "click", "[data-close]", (button) => button.closest("dialog")?.close());

// A form with data-api="METHOD /path" sends its data-json and its fields, those named "x[]" as lists, and reloads the page.
on(document.body, "submit", "form[data-api]", async (form) => {
  if (!(form instanceof HTMLFormElement) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const [method, url] = (form.dataset.api ?? "").split(" ");
  const fields = new FormData(form);
  const body = JSON.parse(form.dataset.json ?? "{}");
  for (const [name, value] of fields) body[name.replace("[]", "")] = name.endsWith("[]") ? fields.getAll(name) : value;
  const buttons = findAll(form, "button", HTMLButtonElement);
  buttons.forEach((button) => (button.disabled = true));
  try {
    await call(method, url, method === "DELETE" ? undefined : body);
    location.reload();
  } finally {
    buttons.forEach((button) => (button.disabled = false));
  }
});

/** @param {HTMLElement} holder */
async function load(holder) {
  holder.replaceChildren(make("p", { className: "muted" }, "Working it out…"));
  try {
    holder.innerHTML = await fragment(holder.dataset.fragment ?? "");
  } catch (error) {
    holder.replaceChildren(make("div", { className: "row" }, problem(error), make("button", { onclick: () => load(holder) }, "Try again")));
  }
}
findAll(document, "[data-fragment]", HTMLElement).forEach(load);

await Promise.all(findAll(document, "[data-module]", HTMLElement).map(async (root) => (await import(`./${root.dataset.module}.js`)).start(root)));
document.body.dataset.ready = "true";
