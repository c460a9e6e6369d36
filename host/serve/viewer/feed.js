// The live feed, and the results of a search.
import { inProject, parameters } from "./address.js";
import { Filters, idIn, isFiltered } from "./filters.js";
import { useLoaded, usePaged } from "./live.js";
import { empty, ListEnd, nothingYet, notLoaded, useTitle } from "./parts.js";
import { card } from "./rows.js";
import { capitalised, dayOf } from "./text.js";
import { useRef } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

function Underway() {
  /** @type {Loaded<{ project: string, tool: string, text: string }[]>} */
  const { value: events = [] } = useLoaded(inProject("underway"));
  const lines = events.map((event) => h("p", {}, h("b", {}, `${event.project} · ${event.tool || "You"}`), event.text));
  return h("div", { class: "underway", role: "log", "aria-label": "In progress" }, lines);
}

/** @param {string} title */
const heading = (title) => h("h2", { key: title, class: "day" }, title);

/** @param {{ id: string }} props */
function Numbered({ id }) {
  /** @type {Loaded<Whole>} */
  const { value: record, error } = useLoaded(`record/${id}`);
  if (error?.status === 404) return heading(capitalised(error.message.split("\n")[0]));
  return record && [heading(`Record #${id}: Enter opens it`), card(record, true)];
}

/** @param {Row[]} rows */
function cards(rows) {
  if (!rows.length && !isFiltered()) return nothingYet();
  if (!rows.length) {
    const clear = h("a", { href: inProject("/memory") }, "clear the filters");
    return empty("Nothing matches", "Try fewer words, another project, or ", clear, ".");
  }
  if (parameters().has("query")) return [heading("Best matches first"), ...rows.map((row) => card(row, true))];
  const days = rows.map((row) => dayOf(row.created_at));
  return rows.flatMap((row, at) => (days[at] === days[at - 1] ? [card(row)] : [heading(days[at]), card(row)]));
}

export function Feed() {
  useTitle("Memory");
  const { value: rows, error, more } = usePaged(`records?${parameters()}`);
  const id = idIn(parameters().get("query"));
  // While the user types, the last results stay until the next have come.
  const shown = useRef(/** @type {Child} */ (notLoaded()));
  if (rows || error) shown.current = rows ? (rows.length > 0 || !id) && cards(rows) : notLoaded(error);
  return h(
    "div",
    { class: "column" },
    h("h1", { class: "unseen" }, "Memory"),
    h(Filters, {}),
    h(Underway, {}),
    id && h(Numbered, { id }),
    h("div", { class: "list", "aria-busy": !rows && !error }, shown.current),
    h(ListEnd, { key: location.search, more, length: rows?.length ?? 0 }),
  );
}
