// Zoom, hover and masking for a stream's chart. The server draws each view.
import { fragment } from "./api.js";
import { find, findAll, make, messageOf, on, remember, toast } from "./dom.js";

/** @param {number} ms @returns {string} */
const stamp = (ms) => new Date(Math.round(ms)).toISOString().replace(".000Z", "Z");

/** @param {HTMLElement} holder */
function read(holder) {
  const { from, to, low, high, unit, points } = find(holder, ".plot", HTMLElement).dataset;
  /** @type {[number[] | null, number[] | null]} */
  const [times, values] = JSON.parse(points ?? "[]");
  return { from: Number(from), to: Number(to), low: Number(low), high: Number(high), unit, times: times ?? [], values: values ?? [] };
}

/** @param {HTMLElement} root */
export function start(root) {
  const holder = find(root, ".holder", HTMLElement);
  const [cursor, tip, selection] = ["cursor", "tip", "selection"].map((className) => make("div", { className }));
  tip.ariaLive = "polite";
  let view = read(holder);
  let loading = new AbortController();
  let at = -1;
  /** @type {number | undefined} */
  let dragFrom;

  /** @param {(query: URLSearchParams) => void} change */
  async function show(change) {
    const query = new URLSearchParams(location.search);
    change(query);
    loading.abort();
    const { signal } = (loading = new AbortController());
    holder.ariaBusy = "true";
    try {
      holder.innerHTML = await fragment(`/streams/${root.dataset.stream}/chart?${query}`, signal);
      remember(query);
      [view, at] = [read(holder), -1];
    } catch (error) {
      if (!signal.aborted) toast(messageOf(error));
    }
    holder.ariaBusy = "false";
  }

  /** @param {number} from @param {number} to */
  const zoom = (from, to) => show((query) => {
    query.set("from", stamp(from));
    query.set("to", stamp(Math.max(to, from + 1000)));
  });

  /** The plotting area, relative to the holder. */
  function area() {
    const outer = holder.getBoundingClientRect();
    const { left, top, width, height } = find(holder, ".chart", SVGSVGElement).getBoundingClientRect();
    return { left: left - outer.left, top: top - outer.top, width, height, pageLeft: left };
  }

  /** @param {PointerEvent} event @returns {number} the share of the width that lies left of the pointer */
  const share = (event) => Math.min(Math.max((event.clientX - area().pageLeft) / area().width, 0), 1);
  /** @param {number} part @returns {number} */
  const timeAt = (part) => view.from + part * (view.to - view.from);

  /** @param {number} index */
  function point(index) {
    if (!view.times.length) return;
    at = Math.min(Math.max(index, 0), view.times.length - 1);
    const { left, top, width, height } = area();
    const x = left + (width * (view.times[at] - view.from)) / (view.to - view.from);
    Object.assign(cursor.style, { left: `${x}px`, top: `${top + (height * (view.high - view.values[at])) / (view.high - view.low)}px` });
    tip.textContent = `${view.values[at]} ${view.unit} · ${stamp(view.times[at]).replace("T", " ").replace("Z", " UTC")}`;
    holder.append(cursor, tip);
    tip.style.left = `${Math.max(0, Math.min(x - tip.offsetWidth / 2, holder.offsetWidth - tip.offsetWidth))}px`;
  }

  holder.onpointerdown = (event) => {
    if (event.button === 0 && event.target instanceof SVGElement) {
      dragFrom = share(event);
      holder.setPointerCapture(event.pointerId);
    }
  };
  holder.onpointermove = (event) => {
    const now = share(event);
    const distances = view.times.map((t) => Math.abs(t - timeAt(now)));
    point(distances.indexOf(Math.min(...distances)));
    if (dragFrom === undefined) return;
    const { left, top, width, height } = area();
    Object.assign(selection.style, { left: `${left + width * Math.min(now, dragFrom)}px`, width: `${width * Math.abs(now - dragFrom)}px`, top: `${top}px`, height: `${height}px` });
    holder.append(selection);
  };
  holder.onpointerup = holder.onpointercancel = (event) => {
    const [a, b] = [dragFrom ?? share(event), share(event)].sort((x, y) => x - y);
    dragFrom = undefined;
    selection.remove();
    if (event.type === "pointerup" && b - a > 0.005) void zoom(Math.floor(timeAt(a) / 1000) * 1000, Math.ceil(timeAt(b) / 1000) * 1000);
  };
  holder.onpointerleave = holder.onblur = () => [cursor, tip].forEach((part) => part.remove());
  holder.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    point(at + step * (event.shiftKey ? 20 : 1));
  };

  on(root, "click", "[data-zoom]", ({ dataset }) => zoom(timeAt(0.5 - Number(dataset.zoom) / 2), timeAt(0.5 + Number(dataset.zoom) / 2)));
  on(root, "click", "[data-move]", ({ dataset }) => zoom(timeAt(Number(dataset.move)), timeAt(1 + Number(dataset.move))));
  on(root, "click", "[data-reset]", () => show((query) => ["from", "to"].forEach((name) => query.delete(name))));
  on(root, "click", "[data-mask]", () => {
    find(root, "[name=from]", HTMLInputElement).value = stamp(view.from);
    find(root, "[name=to]", HTMLInputElement).value = stamp(view.to);
    find(root, "dialog", HTMLDialogElement).showModal();
  });
  on(document.body, "change", "[data-overlay]", () => show((query) => {
    query.delete("overlay");
    findAll(document, "[data-overlay]:checked", HTMLInputElement).forEach((box) => query.append("overlay", box.dataset.overlay ?? ""));
  }));
}
