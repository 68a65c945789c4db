// Imports an RDF file, and reports what it added.
import { upload } from "./api.js";
import { count, filled, find, make, on, problem } from "./dom.js";

/** @param {HTMLElement} root */
export function start(root) {
  const input = find(root, "[type=file]", HTMLInputElement);
  const outcome = find(root, ".files", HTMLElement);
  on(root, "submit", "form", () => input.click());
  input.onchange = async () => {
    const file = input.files?.[0];
    if (!file) return;
    const query = filled(find(root, "form", HTMLFormElement));
    query.set("file", file.name);
    const bar = make("progress", { max: 1, value: 0, ariaLabel: `Sending ${file.name}` });
    outcome.replaceChildren(bar);
    try {
      /** @type {{read: number, new: number, held: number, skipped?: number, problems?: string[]}} */
      const done = await upload(`/api/v1/import?${query}`, file, bar);
      outcome.replaceChildren(
        make("p", { className: "note" }, `${file.name}: ${count(done.read, "quad")} read, ${done.new} new, ${done.held} already held${done.skipped ? `, ${done.skipped} left out` : ""}. `,
          make("a", { href: "/query" }, "Query them")),
        make("ul", { className: "reasons" }, ...(done.problems ?? []).map((text) => make("li", {}, text))));
    } catch (error) {
      outcome.replaceChildren(problem(error), make("p", { className: "muted" }, "Nothing was stored. Mend the file and drop it again."));
    }
    input.value = "";
  };
}
