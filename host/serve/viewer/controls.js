// The controls of settings. Each shows the stored value, unless the user is in the middle of changing it.
import { Dialog } from "./dialogs.js";
import { change } from "./live.js";
import { toast } from "./parts.js";
import { prose } from "./text.js";
import { useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** @typedef {(wanted: Setting, all: Record<string, Setting>) => string | false} Warning What needs a confirmation, if anything. */
/** @typedef {{ name: string, label: string, choices?: string[], warning?: Warning }} Described */
/** @typedef {Described & { all: Record<string, Setting> }} Props */

/** Saves, after asking if there is a warning. `settled` is called however that ends. @param {() => void} settled */
function useSaving(settled) {
  const [question, setQuestion] = useState(/** @type {Child} */ (null));
  /** @type {(route: string, body: object, warning?: string | false) => void} */
  const save = (route, body, warning = false) => {
    const close = () => {
      setQuestion(null);
      settled();
    };
    const report = (/** @type {{ warnings: string[] }} */ { warnings }) =>
      toast(warnings.length ? `Saved, but ${warnings.join("; ")}` : "Saved.");
    const act = () => change(route, "POST", body).then(report, toast);
    if (!warning) return void act().then(close);
    setQuestion(
      h(Dialog, { title: "Are you sure?", verb: "Confirm", act, close, isGrave: true }, h("p", {}, prose(warning))),
    );
  };
  return { save, question };
}

/** @param {Props} props */
function Single({ name, label, choices, warning, all }) {
  const [draft, setDraft] = useState(/** @type {Setting | undefined} */ (undefined));
  const { save, question } = useSaving(() => setDraft(undefined));
  const [stored, value] = [all[name], draft ?? all[name]];
  const keep = (/** @type {Setting} */ wanted) => save("settings", { [name]: wanted }, warning?.(wanted, all));
  const onSubmit = (/** @type {Submitted} */ event) => {
    event.preventDefault();
    keep(value);
  };
  const onInput = (/** @type {Typed} */ { currentTarget: input }) => {
    setDraft(input.type === "checkbox" ? input.checked : input.value);
    if (input.type === "checkbox") keep(input.checked);
  };
  const isSwitch = typeof stored === "boolean";
  const plain = isSwitch ? { type: "checkbox", checked: value } : { type: "number", value };
  const control = choices
    ? h(
        "select",
        { id: name, value, onInput },
        choices.map((choice) => h("option", { value: choice }, choice)),
      )
    : h("input", { id: name, onInput, ...plain });
  const unsaved = !isSwitch && String(value) !== String(stored) && h("button", { class: "primary" }, "Save");
  return [h("form", { class: "setting", onSubmit }, h("label", { for: name }, label), control, unsaved), question];
}

/** Its warning is about removing an entry. @param {Props} props */
function List({ name, label, warning, all }) {
  const [draft, setDraft] = useState("");
  const { save, question } = useSaving(() => setDraft(""));
  const entry = (/** @type {string} */ text) => {
    const remove = () => save("settings/entry", { key: name, remove: text }, warning?.(text, all));
    return h(
      "li",
      { key: text },
      h("code", {}, text),
      h("button", { "aria-label": `Remove ${text}`, onClick: remove }, "×"),
    );
  };
  const onSubmit = (/** @type {Submitted} */ event) => {
    event.preventDefault();
    if (draft.trim()) save("settings/entry", { key: name, add: draft });
  };
  const onInput = (/** @type {Typed} */ event) => setDraft(event.currentTarget.value);
  const input = h("input", { id: name, value: draft, placeholder: "Add one", onInput });
  return [
    h(
      "form",
      { class: "setting", onSubmit },
      h("label", { for: name }, label),
      input,
      !!draft && h("button", { class: "primary" }, "Add"),
    ),
    h("ul", { class: "entries bare" }, /** @type {string[]} */ (all[name]).map(entry)),
    question,
  ];
}

/** @param {Props} props */
export const control = (props) => h(Array.isArray(props.all[props.name]) ? List : Single, props);
