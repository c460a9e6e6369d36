// How a record looks in a list.
import { inProject } from "./address.js";
import { dayOf, dotted, prose, timeOf } from "./text.js";
import { h } from "./vendor/preact.js";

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
export const badge = (row) =>
  h(
    "span",
    { class: `badge ${row.status}` },
    row.record === "lesson" && row.status === "superseded" ? "Ended" : STATUSES[row.status],
  );

/** @param {Row} row */
export const sortOf = (row) =>
  ({ summary: "session summary", exchange: "prompt", lesson: "lesson" })[row.record] ?? row.kind.replaceAll("-", " ");

/** @param {Row} row */
export const projectOf = (row) => (row.project === "*" ? "all projects" : row.project);

/** @type {(row: Row, isCurrent?: boolean) => Child} */
export const linkLine = (row, isCurrent = false) => [
  h(
    "a",
    { class: "plain", href: inProject(`/record/${row.id}`), "aria-current": isCurrent ? "page" : undefined },
    prose(row.title),
  ),
  " ",
  row.status !== "unverified" && badge(row),
];

/** @param {Row} row */
export function card(row, withDay = false) {
  const snippet = (row.snippet ?? []).map((piece, index) => (index % 2 ? h("mark", {}, piece) : prose(piece)));
  const when = (withDay ? dayOf : timeOf)(row.created_at);
  const labels = dotted(
    `#${row.id}`,
    when,
    projectOf(row),
    AGENTS[row.agent ?? ""],
    sortOf(row),
    row.author && `from ${row.author}`,
  );
  const files = (row.files ?? []).slice(0, 3).map((file) => h("code", {}, file.split("/").pop()));
  return h(
    "article",
    { key: row.id, class: `card is-${row.status}`, "data-id": row.id },
    h("span", { class: "kind", "aria-hidden": "true" }, KINDS[row.kind]),
    h("h3", {}, h("a", { href: inProject(`/record/${row.id}`) }, row.pinned && "📌 ", prose(row.title))),
    badge(row),
    !!row.snippet?.join("") && h("p", {}, snippet),
    h("p", { class: "meta" }, labels, files),
  );
}
