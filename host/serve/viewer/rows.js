// How a record looks in a list, and a list that loads as it is scrolled.
import { api, linkTo } from "./api.js";
import { dayOf, h, prose, timeOf, toast } from "./dom.js";

/** @typedef {import("./api.js").Row} Row */

/** @type {Record<string, string>} */
export const KINDS = {
  "session-request": "🎯",
  gotcha: "🔴",
  "problem-solution": "🟡",
  "how-it-works": "🔵",
  "what-changed": "🟢",
  discovery: "🟣",
  "why-it-exists": "🟠",
  decision: "🟤",
  "trade-off": "⚖️",
};

/** @type {Record<string, string>} */
export const STATUSES = {
  current: "In the code",
  changed: "Changed since",
  reverted: "Tried, and reverted",
  superseded: "Superseded",
  "other-branch": "On another branch",
  unverified: "Unverified",
};

/** @type {Record<string, string>} */
export const AGENTS = { claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI", opencode: "OpenCode" };

/** @param {Row} row */
export const badge = (row) => h("span", { class: `badge ${row.status}` }, STATUSES[row.status]);

/** @param {Row} row */
export const sortOf = (row) =>
  ({ summary: "session summary", exchange: "prompt" })[row.record] ?? row.kind.replaceAll("-", " ");

/** @param {Row} row */
export function card(row, withDay = false) {
  const snippet = (row.snippet ?? []).flatMap((piece, index) => (index % 2 ? [h("mark", {}, piece)] : prose(piece)));
  return h(
    "article",
    { class: `card is-${row.status}`, "data-id": row.id },
    h("span", { class: "kind", "aria-hidden": "true" }, KINDS[row.kind]),
    h("h3", {}, h("a", { href: linkTo(`/record/${row.id}`) }, row.pinned && "📌 ", prose(row.title))),
    badge(row),
    !!row.snippet?.join("") && h("p", {}, snippet),
    h(
      "p",
      { class: "meta" },
      [
        `#${row.id}`,
        (withDay ? dayOf : timeOf)(row.created_at),
        row.project,
        AGENTS[row.agent ?? ""],
        sortOf(row),
        row.author && `from ${row.author}`,
      ]
        .filter(Boolean)
        .join(" · "),
      (row.files ?? []).slice(0, 3).map((file) => h("code", {}, file.split("/").pop())),
    ),
  );
}

const PAGE = 30;

/**
 * @template {Row} Item
 * @param {() => string} path With its query, to which the page's is added.
 * @param {(items: Item[]) => Node[]} draw
 */
export function pagedList(path, draw) {
  const [list, end] = [h("div", { class: "list" }), h("div", { class: "end" })];
  /** @type {Item[]} */
  let items = [];
  let [generation, isComplete, isLoading] = [0, false, false];

  /** Keeps the nodes that are the same, and with them focus and selection. @param {Item[]} next */
  function show(next) {
    items = [...new Map(next.map((item) => [item.id, item])).values()];
    const [old, nodes] = [[...list.childNodes], draw(items)];
    const kept = nodes.map((node) => {
      const index = old.findIndex((other) => other.isEqualNode(node));
      return index < 0 ? node : old.splice(index, 1)[0];
    });
    for (const node of old) node.remove();
    kept.forEach((node, index) => {
      if (list.childNodes[index] !== node) list.insertBefore(node, list.childNodes[index] ?? null);
    });
    observer.unobserve(end);
    observer.observe(end);
  }

  /** @type {(offset: number, limit: number) => Promise<Item[]>} */
  const fetchPage = (offset, limit) => api(`${path()}&offset=${offset}&limit=${limit}`);

  async function more() {
    if (isComplete || isLoading || !items.length) return;
    const asked = generation;
    isLoading = true;
    const page = await fetchPage(items.length, PAGE).finally(() => {
      isLoading = false;
    });
    isComplete = asked === generation && page.length < PAGE;
    show(asked === generation ? [...items, ...page] : items);
  }

  /** Reads the top again. What was loaded below it stays if the two still meet. @param {boolean} fromScratch */
  async function refresh(fromScratch) {
    const [asked, limit] = [++generation, fromScratch ? PAGE : Math.min(100, Math.max(PAGE, items.length))];
    const top = await fetchPage(0, limit);
    if (asked !== generation) return;
    const meeting = fromScratch || top.length < limit ? -1 : items.findIndex((item) => item.id === top[limit - 1].id);
    isComplete = top.length < limit;
    show([...top, ...(meeting < 0 ? [] : items.slice(meeting + 1))]);
  }

  const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && more().catch(toast), {
    rootMargin: "600px",
  });
  return { element: h("div", {}, list, end), refresh };
}
