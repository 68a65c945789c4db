// The query console: runs a query, and shows its answer or points at its mistake.
import { ApiError, fragment, send } from "./api.js";
import { count, find, make, on, problem, remember, toast } from "./dom.js";
import { explore } from "./explorer.js";
import { toRows } from "./results.js";

/** @typedef {import("./results.js").Row} Row */

const shownRows = 500;
const drawnNodes = 100;

/** @param {string} lang @param {string} query */
function request(lang, query) {
  if (lang === "gizmo") return { url: "/api/v2/query?lang=gizmo", type: "text/javascript", body: query };
  if (lang === "graphql") return { url: "/graphql", type: "application/json", body: JSON.stringify({ query }) };
  return { url: "/sparql", type: "application/sparql-query", body: query };
}

/** @param {HTMLElement} root */
export function start(root) {
  const lang = root.dataset.lang ?? "";
  /** @type {[string, string][]} */
  const prefixes = Object.entries(JSON.parse(root.dataset.prefixes ?? "{}"));
  const editor = find(root, "textarea", HTMLTextAreaElement);
  const results = find(root, ".results", HTMLElement);
  let running = new AbortController();

  /** @param {string} iri @returns {string} */
  function short(iri) {
    const [prefix, namespace] = prefixes.find(([, namespace]) => iri.startsWith(namespace)) ?? [];
    return namespace ? `${prefix}:${iri.slice(namespace.length)}` : iri;
  }

  /** @param {Row[]} rows @returns {HTMLElement} */
  function table(rows) {
    if (!rows.length) return make("div", { className: "empty" }, make("p", {}, "No results. Try fewer conditions, or one of the examples."));
    const shown = rows.slice(0, shownRows);
    const names = [...new Set(shown.flatMap(Object.keys))];
    /** @param {Row} row @param {string} name */
    const cell = (row, name) => {
      const { text = "", iri } = row[name] ?? {};
      return make("td", {}, iri ? make("a", { href: `/node?iri=${encodeURIComponent(iri)}` }, short(iri)) : text);
    };
    return make("div", { className: "scroll" }, make("table", {},
      make("thead", {}, make("tr", {}, ...names.map((name) => make("th", {}, name)))),
      make("tbody", {}, ...shown.map((row) => make("tr", {}, ...names.map((name) => cell(row, name)))))));
  }

  /** @param {Row[]} rows @returns {Promise<HTMLElement>} */
  async function picture(rows) {
    const iris = [...new Set(rows.flatMap((row) => Object.entries(row).flatMap(([name, { iri }]) => (iri && name !== "predicate" ? [iri] : []))))];
    if (!iris.length) return make("div", { className: "empty" }, make("p", {}, "These results hold no nodes to draw. Ask for IRIs as well as values."));
    const query = new URLSearchParams(iris.slice(0, drawnNodes).map((iri) => ["show", iri]));
    const holder = make("div", { innerHTML: await fragment(`/graph/picture?${query}`) });
    explore(holder, query, () => {});
    return holder;
  }

  /** @param {Row[]} rows @param {string} text @param {number} ms */
  function show(rows, text, ms) {
    const body = make("div", { className: "card flush" });
    /** @type {Record<string, () => HTMLElement | Promise<HTMLElement>>} */
    const views = { table: () => table(rows), graph: () => picture(rows), raw: () => make("pre", {}, text.slice(0, 200_000)) };
    const tabs = Object.keys(views).map((name) => make("a", { href: `#${name}`, onclick: () => void open(name) }, name));
    /** @param {string} name */
    async function open(name) {
      tabs.forEach((tab) => (tab.ariaCurrent = tab.text === name ? "true" : null));
      body.replaceChildren(await Promise.resolve(views[name]()).catch(problem));
    }
    const summary = `${count(rows.length, "row")} in ${Math.ceil(ms)} ms${rows.length > shownRows ? `; the table shows the first ${shownRows}` : ""}`;
    results.replaceChildren(make("div", { className: "line" }, make("span", { className: "muted" }, summary), make("nav", { className: "tabs", ariaLabel: "View" }, ...tabs)), body);
    void open(Object.keys(views).find((name) => location.hash === `#${name}`) ?? "table");
  }

  /** Shows an error with the line that it names, and puts the caret there. @param {unknown} error */
  function explain(error) {
    const card = make("div", { className: "card" }, problem(error));
    results.replaceChildren(card);
    const place = error instanceof ApiError && /(?:line"?|script)[: ]+(\d+)(?:,? ?"?column"?[: ]+|:)(\d+)/i.exec(error.text);
    const lines = editor.value.split("\n");
    if (!place || !(Number(place[1]) <= lines.length)) return;
    const [row, column] = [Number(place[1]) - 1, Number(place[2]) - 1];
    const [before, rest] = [[...lines[row]].slice(0, column).join(""), [...lines[row]].slice(column).join("")];
    const word = /^\w+|^./.exec(rest)?.[0] ?? "";
    card.append(make("pre", {}, `${row + 1} │ ${before}`, make("mark", {}, word || " "), rest.slice(word.length)));
    const offset = [...lines.slice(0, row), before].join("\n").length;
    editor.focus();
    editor.setSelectionRange(offset, offset + word.length);
  }

  async function run() {
    const { url, type, body } = request(lang, editor.value);
    remember(new URLSearchParams({ lang, q: editor.value }));
    running.abort();
    const { signal } = (running = new AbortController());
    const stop = make("button", { onclick: () => (running.abort(), results.replaceChildren()) }, "Stop");
    results.replaceChildren(make("div", { className: "row" }, make("progress", { ariaLabel: "Running" }), stop));
    try {
      const began = performance.now();
      const accept = lang === "sparql" ? "application/sparql-results+json, application/n-triples" : "application/json";
      const reply = await send(url, { method: "POST", headers: { "Content-Type": type, Accept: accept }, body, signal });
      const text = await reply.text();
      if (lang === "graphql" && JSON.parse(text).errors) throw new ApiError(text);
      show(toRows(lang, text, reply.headers.get("Content-Type") ?? ""), text, performance.now() - began);
    } catch (error) {
      if (!signal.aborted) explain(error);
    }
  }

  on(root, "submit", "form", run);
  on(root, "click", "[data-example]", (link, event) => {
    event.preventDefault();
    editor.value = new URL(link.getAttribute("href") ?? "", location.href).searchParams.get("q") ?? "";
    return run();
  });
  on(root, "click", "[name=curl]", async () => {
    const { url, type, body } = request(lang, editor.value);
    /** @param {string} text */
    const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
    const line = `curl ${quoted(location.origin + url)} -H "Authorization: Bearer $SENSEGRAPH_TOKEN" -H 'Content-Type: ${type}' --data-raw ${quoted(body)}`;
    results.querySelector(".curl")?.remove();
    results.prepend(make("pre", { className: "curl" }, line));
    // Browsers lend the clipboard only to secure pages.
    await navigator.clipboard?.writeText(line).then(() => toast("Copied."), () => {});
  });
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void run();
  };
  if (new URLSearchParams(location.search).has("q")) void run();
}
