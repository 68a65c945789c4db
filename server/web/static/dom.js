// Small helpers for finding and making elements. Text only ever goes in as text.

/**
 * Finds an element that the template always has.
 * @template {Element} T
 * @param {ParentNode} within
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(within, selector, type) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}`);
  return found;
}

/**
 * @template {Element} T
 * @param {ParentNode} within
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
export function findAll(within, selector, type) {
  return [...within.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Handles an event for whatever matches a selector, now or later, and shows any failure.
 * @param {HTMLElement} root
 * @param {string} type
 * @param {string} selector
 * @param {(target: HTMLElement | SVGElement, event: Event) => unknown} handle
 */
export function on(root, type, selector, handle) {
  root.addEventListener(type, async (event) => {
    const target = event.target instanceof Element && event.target.closest(selector);
    if (!(target instanceof HTMLElement || target instanceof SVGElement)) return;
    if (type === "submit") event.preventDefault();
    try {
      await handle(target, event);
    } catch (error) {
      toast(messageOf(error));
    }
  });
}

/** @param {unknown} error @returns {string} */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {unknown} error @returns {HTMLElement} */
export function problem(error) {
  return make("p", { className: "problem", role: "alert" }, messageOf(error));
}

/**
 * Shows a message at the foot of the page until it is dismissed or replaced.
 * @param {string} message
 * @param {...HTMLElement} controls
 */
export function toast(message, ...controls) {
  const box = find(document, "#toast", HTMLElement);
  const close = make("button", { ariaLabel: "Dismiss", onclick: () => (box.hidden = true) }, "×");
  box.replaceChildren(make("span", {}, message), ...controls, close);
  box.hidden = false;
  (document.querySelector("dialog[open]") ?? document.body).append(box);
}

/** @param {number} n @param {string} noun @returns {string} */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * Changes the query in the address bar, so that the view can be shared.
 * @param {URLSearchParams} query
 */
export function remember(query) {
  history.replaceState(null, "", (query.size ? `?${query}` : location.pathname) + location.hash);
}

/** @param {HTMLFormElement} form @returns {URLSearchParams} the fields that are not empty */
export function filled(form) {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]));
}
