// Small parts that every view uses.
import { isOutOfReach } from "./loader.js";
import { capitalised, prose } from "./text.js";
import { useLayoutEffect, useRef } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

const TOAST_MS = 6000;
let toastTimer = 0;

/** @param {string | Error} message */
export function toast(message) {
  document.querySelector("#toast")?.replaceChildren(message instanceof Error ? worded(message) : message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => document.querySelector("#toast")?.replaceChildren(), TOAST_MS);
}

/** @param {Error} error */
export const worded = (error) =>
  capitalised(error.message.replace(/\nhint: (.*)/g, (_, hint) => `.\n${capitalised(hint)}.`));

/** @param {string} title */
export const useTitle = (title) =>
  useLayoutEffect(() => {
    document.title = `${title} · Daybook`;
  }, [title]);

/** @type {(title: string, ...advice: Child[]) => Child} */
export const empty = (title, ...advice) => h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice));

export const nothingYet = () =>
  empty(
    "Nothing is remembered yet",
    prose("To record your agents' work and bring in their past sessions, run `daybook install`."),
  );

/** In place of what is not loaded. The frame explains a server that is out of reach. @param {Refusal} [error] */
export function notLoaded(error) {
  if (!error) return h("p", { class: "meta loading" }, "Loading…");
  const isSettings = /config\.toml line \d/.test(error.message);
  const meanwhile = isSettings ? "\nNothing is recorded until then; `daybook import transcripts` catches up." : "";
  return !isOutOfReach(error) && h("p", { class: "panel problem", role: "alert" }, prose(worded(error) + meanwhile));
}

/** @type {(title: string, items: Child[]) => Child} */
export const listed = (title, items) =>
  items.length > 0 &&
  h(
    "div",
    { class: "listed" },
    h("h3", {}, title),
    h(
      "ul",
      {},
      items.map((item) => h("li", {}, item)),
    ),
  );

/** Asks for more of a list as its end comes near. @param {{ more?: () => void, length: number }} props */
export function ListEnd({ more, length }) {
  const end = useRef(/** @type {Element | null} */ (null));
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && more?.(), {
      rootMargin: "600px",
    });
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, [length, !more]);
  return h("div", { class: "end", ref: end });
}
