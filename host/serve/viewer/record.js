// One record's page.
import { Actions } from "./actions.js";
import { go, inProject } from "./address.js";
import { aboutLesson, evidence } from "./lesson.js";
import { useLoaded } from "./live.js";
import { empty, listed, notLoaded, useTitle } from "./parts.js";
import { AGENTS, badge, KINDS, linkLine, projectOf, sortOf } from "./rows.js";
import { Outcomes, spanOf } from "./sessions.js";
import { happenings } from "./source.js";
import { capitalised, dayOf, dotted, prose, timeOf } from "./text.js";
import { h } from "./vendor/preact.js";

const NOT_FOUND = 404;

/** @param {Whole} record @returns {record is Session} */
const isSession = (record) => record.record === "summary";

/** @type {(title: string, name: string, values: string[]) => Child} */
function chips(title, name, values) {
  const links = values.map((value) => h("a", { href: inProject("/memory", { [name]: value }) }, value));
  return links.length > 0 && h("section", {}, h("h2", {}, title), h("p", { class: "chips" }, links));
}

/** @param {Whole} record */
function aside({ id, files = [], concepts, neighbours }) {
  const around = neighbours.map((row) => h("li", {}, `${KINDS[row.kind]} `, linkLine(row, row.id === id)));
  const timeline = h("section", {}, h("h2", {}, "Before and after"), h("ol", { class: "neighbours bare" }, around));
  return h("aside", {}, chips("Files", "files", files), chips("Concepts", "concepts", concepts), timeline);
}

/** @param {Whole} record */
function verdict(record) {
  const { lesson, superseded_by: heir } = record;
  if (lesson) return lesson.reason ? `Not in force: ${lesson.reason}.` : `In force: ${aboutLesson(lesson)}.`;
  const reason = capitalised(record.status_reason);
  return [badge(record), heir ? h("a", { href: inProject(`/record/${heir}`) }, reason) : `${reason}.`];
}

/** @param {Session} session */
function account(session) {
  const past = session.next_steps.filter((step) => session.open_steps.every((open) => open.text !== step));
  return [h(Outcomes, { session, isWhole: true }), listed("Named as next then, and no longer open", past.map(prose))];
}

/** @param {Whole} record */
function article(record) {
  const when = isSession(record) ? spanOf(record) : `${dayOf(record.created_at)}, ${timeOf(record.created_at)}`;
  const sort = record.lesson?.kind ?? sortOf(record);
  const labels = [
    projectOf(record),
    record.branch,
    AGENTS[record.agent ?? ""],
    sort,
    `said by ${record.author ?? record.speaker}`,
  ];
  const remembered = h(
    "section",
    { class: "panel" },
    h("h2", { class: "unseen" }, "What is remembered"),
    !isSession(record) && h("p", { class: "verdict" }, verdict(record)),
    record.record !== "exchange" && !!record.narrative && h("p", { class: "narrative" }, prose(record.narrative)),
    !record.lesson && listed("Facts", record.facts.map(prose)),
    isSession(record) && account(record),
    h(Actions, { record, afterForgetting: () => go(inProject(record.lesson ? "/" : "/memory")) }),
  );
  const behind = record.lesson ? evidence(record) : happenings(record);
  return h(
    "article",
    {},
    h("p", { class: "meta" }, dotted(`#${record.id}`, when, ...labels, `~${record.tokens} tokens`)),
    h("h1", {}, `${record.pinned ? "📌" : KINDS[record.kind]} `, prose(record.title)),
    remembered,
    behind && h("section", { class: "behind" }, h("h2", {}, record.lesson ? "Evidence" : "What happened"), behind),
  );
}

/** @param {{ reason: string }} props */
export function NotFound({ reason }) {
  useTitle("Not found");
  const back = h("a", { href: inProject("/memory") }, "Back to memory");
  return [h("h1", { class: "unseen" }, "Not found"), empty("That cannot be shown", `${capitalised(reason)}. `, back)];
}

/** @param {{ id: string }} props */
export function RecordPage({ id }) {
  /** @type {Loaded<Whole>} */
  const { value: record, error } = useLoaded(`record/${id}`);
  useTitle(record?.title ?? `#${id}`);
  if (record) return h("div", { class: "with-aside" }, article(record), aside(record));
  if (error?.status === NOT_FOUND) return h(NotFound, { reason: error.message.split("\n")[0] });
  return [h("h1", {}, `#${id}`), notLoaded(error)];
}
