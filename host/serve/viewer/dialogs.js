// A question that is answered in a form. It belongs to its view, and goes when that does.
import { worded } from "./parts.js";
import { prose } from "./text.js";
import { useLayoutEffect, useRef, useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

export const CONFLICT = 409;

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} verb
 * @property {((fields: Record<string, string>) => Promise<unknown>) | undefined} act Until there is one, it cannot be confirmed.
 * @property {() => void} close
 * @property {boolean} [isGrave]
 * @property {Child} children
 */

/** @param {Question} question */
export function Dialog({ title, verb, act, close, isGrave, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [[isBusy, problem], setState] = useState([false, ""]);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const dismiss = () => dialog.current?.close();
  const onSubmit = (/** @type {Submitted} */ event) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, value]) => [
      name,
      String(value).replaceAll("\r\n", "\n"),
    ]);
    setState([true, ""]);
    act?.(Object.fromEntries(fields)).then(dismiss, (error) => setState([false, worded(error)]));
  };
  const buttons = h(
    "div",
    { class: "actions" },
    h("button", { type: "button", onClick: dismiss }, "Cancel"),
    h("button", { class: isGrave ? "danger" : "primary", disabled: isBusy || !act }, verb),
  );
  const refusal = h("p", { class: "problem", role: "alert" }, prose(String(problem)));
  return h(
    "dialog",
    { ref: dialog, "aria-label": title, onClose: close },
    h("form", { onSubmit }, h("h2", {}, title), children, refusal, buttons),
  );
}

/** @type {(label: string, control: Child) => Child} */
export const field = (label, control) => h("label", {}, label, control);

/** What another tab or the command line saved first. @param {string[]} texts */
export const savedMeanwhile = (texts) =>
  h(
    "div",
    { class: "meanwhile" },
    h("h3", {}, "Saved meanwhile"),
    texts.map((text) => h("p", {}, prose(text))),
  );
