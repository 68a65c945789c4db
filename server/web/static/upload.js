// Sends dropped files, shows how each was read, and then what its columns measure.
import { ApiError, analyze, upload } from "./api.js";
import { count, filled, find, make, on, problem } from "./dom.js";

/**
 * @typedef {{id: string, station: string, column: string, property: string | null, kind: string | null, candidates: {property: string, confidence: number}[]}} Stream
 * @typedef {{format: string, added: number, repeated: number, conflicting: number, masked: number, refused: number,
 *   assumptions: string[] | null, notes?: string[], problems?: {line: number, message: string}[], streams: {id: string}[]}} Report
 */

/** @param {HTMLElement} root */
export function start(root) {
  const zone = find(root, ".drop", HTMLElement);
  const input = find(zone, "input", HTMLInputElement);
  const list = find(root, ".files", HTMLElement);
  // Files go one at a time, so that a later one can join the station of an earlier one.
  let turn = Promise.resolve();

  /** @param {File} file @param {HTMLElement} card @param {URLSearchParams} options */
  const enqueue = (file, card, options) => {
    const bar = make("progress", { max: 1, value: 0, ariaLabel: `Sending ${file.name}` });
    const title = make("h2", {}, file.name);
    card.replaceChildren(title, bar);
    turn = turn.then(async () => {
      try {
        const report = await upload(`/api/v1/ingest?${options}`, file, bar);
        card.replaceChildren(title, ...describe(report));
        void showResults(card, report);
      } catch (error) {
        card.replaceChildren(title, ...explain(error, (order) => {
          options.set("date_order", order);
          enqueue(file, card, options);
        }));
      }
    });
  };

  /** @param {Iterable<File>} files */
  const take = (files) => {
    for (const file of files) {
      const options = filled(find(root, "form", HTMLFormElement));
      options.set("file", file.name);
      enqueue(file, list.appendChild(make("article", { className: "card" })), options);
    }
  };
  input.onchange = () => {
    take(input.files ?? []);
    input.value = "";
  };
  on(root, "submit", "form", () => input.click());
  document.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  document.ondragleave = () => zone.classList.remove("over");
  document.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    take(event.dataTransfer?.files ?? []);
  };
}

/** @param {Report} report @returns {HTMLElement[]} */
function describe(report) {
  const others = /** @type {const} */ (["repeated", "conflicting", "masked", "refused"]).filter((name) => report[name]).map((name) => `, ${report[name]} ${name}`);
  const notes = [...(report.assumptions ?? []), ...(report.notes ?? []), ...(report.problems ?? []).map((p) => `line ${p.line}: ${p.message}`)];
  return [
    make("p", {}, `Read as ${report.format}: ${count(report.streams.length, "stream")}, ${count(report.added, "reading")} added${others.join("")}.`),
    make("ul", { className: "reasons" }, ...notes.map((note) => make("li", {}, note))),
  ];
}

/** @param {unknown} error @param {(order: string) => void} retry @returns {HTMLElement[]} */
function explain(error, retry) {
  if (!(error instanceof ApiError && error.code === "date_order")) {
    return [problem(error), make("p", { className: "muted" }, "Nothing of this file was stored. Mend it, or fill in what it cannot say, and drop it again.")];
  }
  const orders = Object.entries({ dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" });
  return [
    make("p", {}, "In which order does this file write its dates?"),
    make("p", { className: "muted small" }, error.message.replace(/:? give --date-order.*/, "")),
    make("div", { className: "row" }, ...orders.map(([order, words]) => make("button", { name: order, onclick: () => retry(order) }, words))),
  ];
}

/** @param {HTMLElement} card @param {Report} report */
async function showResults(card, report) {
  if (!report.streams.length) return;
  const message = make("span", {}, " Analyzing…");
  const status = card.appendChild(make("p", { className: "note" }, make("progress", { ariaLabel: "Analyzing" }), message));
  try {
    /** @type {{results: Stream[]}} */
    const { results } = await analyze(report.streams.map((s) => s.id), (text) => (message.textContent = ` ${text}`));
    const rows = results.slice(0, 100).map((s) => {
      // As in app.Stream.Best, a weak guess is not offered.
      const best = s.candidates.find((c) => s.property || s.kind || c.confidence >= 0.2);
      const name = (s.property ?? (best ? `${best.property}?` : "unknown")).replaceAll("_", " ");
      return make("tr", {},
        make("td", {}, make("a", { href: `/streams/${s.id}` }, `${s.station}/${s.column}`)),
        make("td", { className: s.property ? "fact" : "guess" }, name),
        make("td", { className: "number muted" }, best ? `${Math.min(Math.round(best.confidence * 100), 99)}%` : ""));
    });
    const station = encodeURIComponent(results[0].station);
    status.replaceWith(
      make("table", { className: "compact" }, make("tbody", {}, ...rows)),
      make("div", { className: "row" },
        make("a", { className: "button primary", href: `/streams?station=${station}` }, "See these streams"),
        make("a", { className: "button", href: `/review?station=${station}` }, "Review them")));
    document.querySelector("#overview")?.remove();
  } catch (error) {
    status.replaceWith(problem(error), make("p", { className: "muted" }, "The readings are stored, and will be analyzed in the background."));
  }
}
