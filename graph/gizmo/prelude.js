// Gizmo's objects in a worker. A path is only the text of its calls, which the engine parses and runs.

/**
 * @typedef {object} Host
 * @property {string[]} steps
 * @property {string[]} finals
 * @property {string[]} constructors
 * @property {string[]} filters
 * @property {(chain: string) => string} ask Returns "v" and JSON, or "x" and an error.
 * @property {(json: string) => void} emit
 */

(/** @param {Host} host @returns {(last: unknown) => string} Spells the script's last value. */
function (host) {
  const { parse, stringify } = JSON;
  const CHAIN = Symbol("chain");
  let answered = false;

  /** @param {any} value @returns {string} */
  function spell(value) {
    if (value === null || value === undefined) return "null";
    if (value[CHAIN]) return value[CHAIN];
    if (Array.isArray(value)) return "[" + Array.from(value, spell).join(",") + "]";
    if (value instanceof Date) return spellCall("typed", [value.toISOString(), "http://www.w3.org/2001/XMLSchema#dateTime"]);
    if (value === Infinity || value === -Infinity) return value > 0 ? "1.7976931348623157e308" : "-1.7976931348623157e308";
    if (typeof value === "string") return stringify(value);
    if (typeof value === "boolean" || typeof value === "bigint" || Number.isFinite(value)) return String(value);
    throw new TypeError("expected a node, path or filter, not " + (typeof value === "number" ? value : "this " + typeof value));
  }

  /** @param {string} name @param {unknown[]} args @returns {string} */
  function spellCall(name, args) {
    return name + "(" + args.map(spell).join(",") + ")";
  }

  /** @param {string} chain @returns {any} */
  function ask(chain) {
    const reply = host.ask(chain);
    if (reply[0] === "x") throw new Error(reply.slice(1));
    return parse(reply.slice(1));
  }

  /** @param {object} prototype @param {string} chain @returns {any} */
  function make(prototype, chain) {
    return Object.defineProperty(Object.create(prototype), CHAIN, { value: chain });
  }

  /** Defines a method under both its spellings. @param {any} object @param {string} name @param {Function} method */
  function define(object, name, method) {
    object[name] = object[name[0].toUpperCase() + name.slice(1)] = method;
  }

  const Path = {
    /** @returns {never} */
    toJSON() { throw new TypeError("a path is no result: end it with .all() or .toArray()"); },
  };
  for (const name of host.steps) {
    define(Path, name, /** @this {any} @param {unknown[]} args */ function (...args) {
      return make(Path, this[CHAIN] + "." + spellCall(name, args));
    });
  }
  for (const name of host.finals) {
    define(Path, name, /** @this {any} @param {unknown[]} args */ function (...args) {
      answered ||= name === "all" || name === "getLimit";
      return ask(this[CHAIN] + "." + spellCall(name, args));
    });
  }
  for (const name of ["forEach", "map"]) {
    define(Path, name, /** @this {any} @param {any[]} args */ function (...args) {
      const callback = args.pop();
      if (typeof callback !== "function") throw new TypeError(name + "(): expected a function");
      answered = true;
      for (const row of this.tagArray(...args)) callback.call(this, row);
      return null;
    });
  }

  const globals = /** @type {any} */ (globalThis);
  for (const name of host.filters) {
    globals[name] = /** @param {unknown[]} args */ (...args) => make(Object.prototype, spellCall(name, args));
  }
  for (const name of host.constructors) {
    globals[name] = /** @param {string[]} args */ (...args) => {
      const [text, detail] = args;
      const spelled = { iri: `<${text}>`, bnode: `_:${text}`, raw: text, str: stringify(text),
        lang: `${stringify(text)}@${detail}`, typed: `${stringify(text)}^^<${detail}>` }[name];
      return make({ toString: () => spelled, toJSON: () => (detail === undefined ? text : spelled) }, spellCall(name, args));
    };
  }

  const graph = (globals.g = globals.graph = /** @type {any} */ ({}));
  const iri = globals.iri;
  for (const name of ["V", "Vertex", "M", "Morphism"]) {
    graph[name] = /** @param {unknown[]} args */ (...args) => make(Path, "g." + spellCall(name, args));
  }
  graph.IRI = graph.Uri = /** @param {string} name */ (name) => iri(ask("g." + spellCall("IRI", [name])));
  for (const name of ["addNamespace", "addDefaultNamespaces", "loadNamespaces"]) {
    define(graph, name, /** @param {unknown[]} args */ (...args) => ask("g." + spellCall(name, args)));
  }
  define(graph, "emit", /** @param {unknown} value */ (value) => {
    answered = true;
    host.emit(stringify(value) ?? "null");
    return null;
  });

  return (last) => (answered ? "null" : stringify(last) ?? "null");
});
