// Pan, zoom, drag and expand for a picture of the graph. The server chooses and places the nodes.
import { fragment } from "./api.js";
import { find, findAll, make, messageOf, on, remember, toast } from "./dom.js";

/** @param {HTMLElement} root */
export function start(root) {
  explore(root, new URLSearchParams(location.search), remember);
}

/**
 * Brings to life the picture in root.
 * @param {HTMLElement} root
 * @param {URLSearchParams} query what the picture shows
 * @param {(query: URLSearchParams) => void} changed
 */
export function explore(root, query, changed) {
  if (!root.querySelector(".picture")) return;
  const svg = () => find(root, ".picture", SVGSVGElement);
  const nodes = () => findAll(root, ".node", SVGGElement);
  let whole = "";
  /** @type {{node: SVGGElement | null, last: DOMPoint, moved: boolean} | undefined} */
  let drag;

  function drawEdges() {
    const all = nodes();
    for (const edge of findAll(root, ".edge", SVGGElement)) {
      const [a, b] = [all[Number(edge.dataset.from)], all[Number(edge.dataset.to)]];
      const [x1, y1, x2, y2] = [a.dataset.x, a.dataset.y, b.dataset.x, b.dataset.y].map(Number);
      Object.entries({ x1, y1, x2, y2 }).forEach(([name, value]) => edge.firstElementChild?.setAttribute(name, String(value)));
      edge.lastElementChild?.setAttribute("transform", `translate(${(x1 + x2) / 2} ${(y1 + y2) / 2 + 3})`);
      edge.classList.toggle("lit", [a, b].some((node) => node.matches(".chosen, :hover")));
    }
  }

  /** @param {SVGGElement} node */
  function choose(node) {
    nodes().forEach((other) => other.classList.toggle("chosen", other === node));
    const ref = node.dataset.ref ?? "";
    const actions = [make("a", { className: "button", href: `/node?iri=${encodeURIComponent(ref)}` }, "Triples")];
    const expand = make("button", { className: "primary", name: "expand", onclick: () => toggle(node) }, node.matches(".open") ? "Collapse" : "Expand");
    find(root, "[data-chosen]", HTMLElement).replaceChildren(make("div", { className: "stack" },
      make("h2", {}, node.ariaLabel ?? ""), make("code", { className: "muted" }, ref),
      make("div", { className: "row" }, ...(node.matches(".more") ? [] : [expand]), ...actions)));
    drawEdges();
  }

  /** @param {string} focus a selector for what to focus afterwards */
  async function reload(focus) {
    find(root, ".explorer", HTMLElement).ariaBusy = "true";
    try {
      root.innerHTML = await fragment(`/graph/picture?${query}`);
      changed(query);
      ready();
      const target = root.querySelector(focus);
      if (target instanceof SVGGElement) choose(target);
      if (target instanceof SVGGElement || target instanceof HTMLElement) target.focus({ preventScroll: true });
    } catch (error) {
      find(root, ".explorer", HTMLElement).ariaBusy = "false";
      toast(messageOf(error));
    }
  }

  /** @param {SVGGElement} node */
  function toggle(node) {
    const ref = node.dataset.ref ?? "";
    if (node.matches(".more")) return location.assign(`/node?iri=${encodeURIComponent(ref)}`);
    query.delete("open");
    nodes().filter((other) => other.matches(".open") !== (other === node)).forEach((other) => query.append("open", other.dataset.ref ?? ""));
    if (!query.has("open") && !query.has("show", ref)) query.append("show", ref);
    return reload(`.node[data-ref="${CSS.escape(ref)}"]`);
  }

  /** @param {number} factor @param {DOMPoint} [about] */
  function zoom(factor, about) {
    const box = svg().viewBox.baseVal;
    const { x, y } = about ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    Object.assign(box, { x: x - (x - box.x) * factor, y: y - (y - box.y) * factor, width: box.width * factor, height: box.height * factor });
  }

  /** @param {MouseEvent} event @returns {DOMPoint} */
  const place = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg().getScreenCTM()?.inverse());

  /** @param {SVGGElement | null} node @param {number} dx @param {number} dy */
  function move(node, dx, dy) {
    if (!node) {
      svg().viewBox.baseVal.x -= dx;
      svg().viewBox.baseVal.y -= dy;
      return;
    }
    Object.assign(node.dataset, { x: Number(node.dataset.x) + dx, y: Number(node.dataset.y) + dy });
    node.setAttribute("transform", `translate(${node.dataset.x} ${node.dataset.y})`);
    drawEdges();
  }

  /** @param {Event} event @returns {SVGGElement | null} */
  const nodeOf = (event) => (event.target instanceof Element ? event.target.closest("g.node") : null);

  function ready() {
    const picture = svg();
    whole = picture.getAttribute("viewBox") ?? "";
    picture.onpointerdown = (event) => (drag = { node: nodeOf(event), last: place(event), moved: false });
    picture.onpointermove = (event) => {
      if (!drag) return;
      const now = place(event);
      if (!drag.moved && Math.hypot(now.x - drag.last.x, now.y - drag.last.y) < 3) return;
      picture.setPointerCapture(event.pointerId);
      move(drag.node, now.x - drag.last.x, now.y - drag.last.y);
      Object.assign(drag, { last: place(event), moved: true });
    };
    picture.onpointerup = picture.onpointercancel = () => {
      if (drag?.node && !drag.moved) choose(drag.node);
      drag = undefined;
    };
    picture.onpointerover = drawEdges;
    picture.addEventListener("wheel", (event) => {
      event.preventDefault();
      zoom(Math.exp(Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100) / 500), place(event));
    }, { passive: false });
    picture.ondblclick = picture.onkeydown = (/** @type {Event} */ event) => {
      const node = nodeOf(event);
      const key = event instanceof KeyboardEvent ? event.key : "Enter";
      const step = { ArrowLeft: [30, 0], ArrowRight: [-30, 0], ArrowUp: [0, 30], ArrowDown: [0, -30] }[key];
      if (step) move(null, step[0], step[1]);
      else if (node && key === "Enter") void toggle(node);
      else if (node && key === " ") choose(node);
      else return;
      event.preventDefault();
    };
    drawEdges();
  }

  on(root, "click", "[data-zoom]", ({ dataset }) => zoom(Number(dataset.zoom)));
  on(root, "click", "[data-fit]", () => svg().setAttribute("viewBox", whole));
  on(root, "change", "aside [name]", (control) => {
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) return;
    const { name, value } = control;
    if (name !== "flip") query.set(name, value);
    else if (query.has(name, value)) query.delete(name, value);
    else query.append(name, value);
    return reload(name === "flip" ? `[name=flip][value="${CSS.escape(value)}"]` : `[name=${name}]`);
  });
  ready();
}
