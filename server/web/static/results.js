// Turns the answers of the three query languages into rows.

/**
 * @typedef {{text: string, iri?: string}} Cell
 * @typedef {Record<string, Cell>} Row
 * @typedef {{type: string, value: string}} Binding
 */

/**
 * @param {string} lang
 * @param {string} text the reply
 * @param {string} type its media type
 * @returns {Row[]}
 */
export function toRows(lang, text, type) {
  if (type.startsWith("application/n-triples")) return text.split("\n").filter(Boolean).map(tripleRow);
  const body = JSON.parse(text);
  if (lang === "gizmo") return [body.result ?? []].flat().flatMap((/** @type {unknown} */ item) => flatten(item, ""));
  if (lang === "graphql") return flatten(body.data, "");
  if ("boolean" in body) return [{ answer: { text: String(body.boolean) } }];
  /** @type {string[]} */
  const names = body.head.vars;
  return body.results.bindings.map((/** @type {Record<string, Binding>} */ row) => Object.fromEntries(names.map((name) => [name, bound(row[name])])));
}

/** @param {Binding | undefined} binding @returns {Cell} */
function bound(binding) {
  if (binding?.type === "bnode") return term(`_:${binding.value}`);
  return { text: binding?.value ?? "", iri: binding?.type === "uri" ? binding.value : undefined };
}

/** @param {string} text a term as Gizmo and N-Triples write it @returns {Cell} */
function term(text) {
  const iri = /^<([^\s<>]+)>$/.exec(text)?.[1] ?? /^_:\S+$/.exec(text)?.[0];
  return { text: iri ?? text, iri };
}

/** @param {string} line @returns {Row} */
function tripleRow(line) {
  const [, subject = "", predicate = "", object = line] = /^(\S+) (\S+) (.*) \.$/.exec(line) ?? [];
  return { subject: term(subject), predicate: term(predicate), object: term(object) };
}

/**
 * Spreads nested JSON over columns. An object's first list of objects gives rows, and other lists stay as JSON.
 * @param {unknown} value
 * @param {string} path
 * @returns {Row[]}
 */
function flatten(value, path) {
  const name = path.split(".").slice(-2).join(".") || "result";
  if (value === null || typeof value !== "object") {
    const text = String(value ?? "");
    return [{ [name]: /(^|\.)iri$/.test(path) ? { text, iri: text } : term(text) }];
  }
  if (Array.isArray(value)) {
    return value.some((item) => item && typeof item === "object") ? value.flatMap((item) => flatten(item, path)) : [{ [name]: { text: value.join(", ") } }];
  }
  /** @type {Row[]} */
  let rows = [{}];
  for (const [key, item] of Object.entries(value)) {
    const inner = ["edges", "node", "nodes"].includes(key) ? path : path ? `${path}.${key}` : key;
    let parts = flatten(item, inner);
    if (parts.length > 1 && rows.length > 1) parts = [{ [key]: { text: JSON.stringify(item) } }];
    rows = rows.flatMap((row) => parts.map((part) => ({ ...row, ...part })));
  }
  return rows;
}
