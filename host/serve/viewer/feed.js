// The live feed, with search and filters.
import { api, parameters, setParameter } from "./api.js";
import { dayOf, empty, h, toast } from "./dom.js";
import { AGENTS, card, KINDS, pagedList, STATUSES } from "./rows.js";

const TYPES = ["bugfix", "feature", "refactor", "discovery", "decision", "change", "note"];

/** @param {import("./api.js").Row[]} rows */
function draw(rows) {
  const asked = parameters();
  if (rows.length) {
    const opensDay = (/** @type {number} */ index) =>
      !index || dayOf(rows[index - 1].created_at) !== dayOf(rows[index].created_at);
    if (asked.has("query"))
      return [h("h2", { class: "day" }, "Best matches first"), ...rows.map((row) => card(row, true))];
    return rows.flatMap((row, index) => [
      ...(opensDay(index) ? [h("h2", { class: "day" }, dayOf(row.created_at))] : []),
      card(row),
    ]);
  }
  return [
    asked.size
      ? empty(
          "Nothing matches",
          "Try fewer words, another project, or ",
          h("a", { href: "/" }, "clear the filters"),
          ".",
        )
      : empty(
          "Nothing is remembered yet",
          "To record your agents' work and bring in their past sessions, run ",
          h("code", {}, "daybook install"),
          ".",
        ),
  ];
}

/** @returns {Promise<import("./api.js").View>} */
export async function feed() {
  const list = pagedList(() => `records?${parameters()}`, draw);
  const underway = h("div", { class: "underway", role: "log", "aria-label": "In progress" });
  let typing = 0;

  /** @type {(name: string) => (event: Event) => void} */
  const apply = (name) => (event) => {
    setParameter(name, /** @type {HTMLInputElement} */ (event.target).value.trim());
    clearTimeout(typing);
    typing = setTimeout(() => list.refresh(true).catch(toast), 90);
  };
  /** @type {(name: string, label: string, placeholder?: string) => HTMLElement} */
  const field = (name, label, placeholder = label) =>
    h("input", {
      type: "search",
      name,
      "aria-label": label,
      placeholder,
      value: parameters().get(name) ?? "",
      oninput: apply(name),
    });
  /** @type {(name: string, label: string, choices: string[][]) => HTMLElement} */
  const menu = (name, label, choices) =>
    h(
      "select",
      { "aria-label": label, onchange: apply(name) },
      [["", `Any ${label.toLowerCase()}`], ...choices].map(([value, text]) =>
        h("option", { value, selected: parameters().get(name) === value }, text),
      ),
    );

  async function showUnderway() {
    /** @type {{ project: string, tool: string, text: string }[]} */
    const events = await api("underway");
    underway.replaceChildren(
      ...events.map((event) => h("p", {}, h("b", {}, `${event.project} · ${event.tool || "You"}`), event.text)),
    );
  }

  await Promise.all([list.refresh(true), showUnderway()]);
  const filters = h(
    "div",
    { class: "filters" },
    menu(
      "kind",
      "Kind",
      Object.entries(KINDS).map(([kind, icon]) => [kind, `${icon} ${kind.replaceAll("-", " ")}`]),
    ),
    menu(
      "obs_type",
      "Type",
      TYPES.map((type) => [type, type]),
    ),
    menu("status", "Status", Object.entries(STATUSES)),
    menu("agent", "Agent", Object.entries(AGENTS)),
    field("concepts", "Concept"),
    field("files", "File"),
  );
  const search = h(
    "div",
    { role: "search" },
    field("query", "Search", "Search memory: a question, a name or an error  ( / )"),
    filters,
  );
  return {
    title: "Memory",
    content: h("div", { class: "column" }, h("h1", { class: "unseen" }, "Memory"), search, underway, list.element),
    onChange: async () => void (await Promise.all([list.refresh(false), showUnderway()])),
  };
}
