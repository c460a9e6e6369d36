// The search box and the filters. A menu offers only what some record has, given the other menus.
import { go, inProject, parameters, setParameter } from "./address.js";
import { useLoaded } from "./live.js";
import { AGENTS, KINDS, STATUSES } from "./rows.js";
import { useLayoutEffect, useRef } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

const TYPING_MS = 90;
/** What looking at the code can make of work that changed files. */
const VERDICTS = ["current", "changed", "reverted", "other-branch", "unverified"];

/** @typedef {{ name: string, label: string, of: (facet: Facet) => string[], shown: (value: string) => string }} Menu */

/** @type {Menu[]} */
const MENUS = [
  {
    name: "kind",
    label: "Kind",
    of: (it) => [it.kind],
    shown: (kind) => `${KINDS[kind] ?? ""} ${kind.replaceAll("-", " ")}`,
  },
  { name: "obs_type", label: "Type", of: (it) => [it.obs_type], shown: (type) => type },
  {
    name: "status",
    label: "Status",
    of: (it) => (it.has_files && it.status !== "superseded" ? VERDICTS : [it.status]),
    shown: (status) => STATUSES[status] ?? status,
  },
  { name: "agent", label: "Agent", of: (it) => (it.agent ? [it.agent] : []), shown: (agent) => AGENTS[agent] ?? agent },
];

export const isFiltered = () => [...parameters().keys()].some((name) => name !== "project");

/** Of a query such as `#4`. @param {string | null} query */
export const idIn = (query) => query?.trim().match(/^#(\d{1,9})$/)?.[1];

/** @param {Menu} menu @param {Facet[]} facets */
function choice(menu, facets) {
  const chosen = (/** @type {Menu} */ { name }) => parameters().get(name) ?? "";
  const others = MENUS.filter((other) => other !== menu && chosen(other));
  const possible = facets.filter((facet) => others.every((other) => other.of(facet).includes(chosen(other))));
  const values = [...new Set(["", ...possible.flatMap(menu.of), chosen(menu)])].sort();
  const onChange = (/** @type {Typed} */ event) => setParameter(menu.name, event.currentTarget.value);
  const option = (/** @type {string} */ value) =>
    h("option", { key: value, value }, value ? menu.shown(value) : `Any ${menu.label.toLowerCase()}`);
  return h("select", { "aria-label": menu.label, value: chosen(menu), onChange }, values.map(option));
}

/** @param {{ name: string, label: string, placeholder?: string }} props */
function TextFilter({ name, label, placeholder = label }) {
  const typing = useRef(0);
  useLayoutEffect(() => () => clearTimeout(typing.current), []);
  const onInput = (/** @type {Typed} */ { currentTarget: input }) => {
    clearTimeout(typing.current);
    typing.current = setTimeout(() => setParameter(name, input.value.trim()), TYPING_MS);
  };
  const onKeyDown = (/** @type {Typed & KeyboardEvent} */ { key, currentTarget: input }) => {
    if (key !== "Enter" || name !== "query" || !idIn(input.value)) return;
    go(inProject(`/record/${idIn(input.value)}`));
  };
  const defaultValue = useRef(parameters().get(name) ?? "").current;
  return h("input", { type: "search", name, "aria-label": label, placeholder, defaultValue, onInput, onKeyDown });
}

export function Filters() {
  /** @type {Loaded<Facet[]>} */
  const { value: facets = [] } = useLoaded(inProject("facets"));
  return h(
    "div",
    { role: "search" },
    h(TextFilter, { name: "query", label: "Search", placeholder: "Words, an error or #id  ( / )" }),
    h(
      "div",
      { class: "filters" },
      MENUS.map((menu) => choice(menu, facets)),
      h(TextFilter, { name: "concepts", label: "Concept" }),
      h(TextFilter, { name: "files", label: "File" }),
    ),
  );
}
