// Sessions with their tasks, and the charts.
import { inProject } from "./address.js";
import { useLoaded, usePaged } from "./live.js";
import { empty, ListEnd, listed, notLoaded, useTitle } from "./parts.js";
import { AGENTS, linkLine } from "./rows.js";
import { count, dayOf, dotted, prose, shortDayOf, timeOf } from "./text.js";
import { useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** @type {(figures: string, title: string, days: Days) => Child} */
function chart(figures, title, days) {
  const most = Math.max(...days.map(({ amount }) => amount));
  const date = (/** @type {string} */ day) => shortDayOf(`${day}T12:00`);
  const bars = days.map(({ day, amount }) => {
    const style = { height: `${most ? (100 * amount) / most : 0}%` };
    return h("i", { title: `${date(day)}: ${amount.toLocaleString()}`, class: amount ? "" : "idle", style });
  });
  const [first, last] = [date(days[0].day), date(days[days.length - 1].day)];
  const peak = most ? `peak ${most.toLocaleString()} a day` : "none yet";
  return h(
    "figure",
    { class: "panel" },
    h("figcaption", {}, h("b", {}, figures), ` ${title}`),
    h("div", { class: "bars", role: "img", "aria-label": `By day from ${first} to ${last}: ${peak}` }, bars),
    h(
      "p",
      { class: "meta axis" },
      [first, peak, last].map((label) => h("span", {}, label)),
    ),
  );
}

/** @param {Activity} activity */
function charts({ observations, tokens, token_days: days, totals }) {
  const injected = count(
    tokens.reduce((sum, { amount }) => sum + amount, 0),
    "token",
  );
  return h(
    "div",
    { class: "pair" },
    chart(
      count(totals.observations, "observation"),
      `in ${count(totals.sessions, "session")}, of all time`,
      observations,
    ),
    chart(injected, `injected in ${days} days, all projects`, tokens.slice(-days - 1)),
  );
}

/** @param {Session} session */
export function spanOf({ started_at: start, created_at: end }) {
  const [from, to] = [start, end].map((at) => `${dayOf(at)}, ${timeOf(at)}`);
  return from === to ? from : `${from} to ${dayOf(start) === dayOf(end) ? timeOf(end) : to}`;
}

/** @param {{ session: Session }} props */
function AllTasks({ session }) {
  const { value: tasks = session.tasks, more } = usePaged(
    `records?${new URLSearchParams({ session: session.session_id, orderBy: "date_asc" })}`,
  );
  return [
    listed(
      "Tasks",
      tasks.map((row) => linkLine(row)),
    ),
    h(ListEnd, { more, length: tasks.length }),
  ];
}

/** @param {{ session: Session, isWhole?: boolean }} props */
export function Outcomes({ session, isWhole = false }) {
  const [showsAll, setShowsAll] = useState(isWhole);
  const { tasks, task_count: total } = session;
  const isPart = total > tasks.length;
  // An imported or a rewritten summary says things that no task does.
  const isNew = (/** @type {string} */ entry) =>
    !total || (!isPart && tasks.every((row) => !entry.includes(row.title)));
  return [
    isPart && showsAll
      ? h(AllTasks, { session })
      : listed(
          isPart ? "Latest tasks" : "Tasks",
          tasks.map((row) => linkLine(row)),
        ),
    isPart && !showsAll && h("button", { class: "more", onClick: () => setShowsAll(true) }, `Show all ${total} tasks`),
    listed("Completed", session.completed.filter(isNew).map(prose)),
    listed("Learned", session.learned.filter(isNew).map(prose)),
    listed(
      "Still open",
      session.open_steps.map((step) => prose(step.text)),
    ),
  ];
}

/** @param {Session} session */
const summary = (session) =>
  h(
    "article",
    { key: session.id, class: "panel session" },
    h("p", { class: "meta" }, dotted(spanOf(session), session.project, session.branch, AGENTS[session.agent ?? ""])),
    h("h2", {}, h("a", { class: "plain", href: inProject(`/record/${session.id}`) }, prose(session.title))),
    h(Outcomes, { session }),
  );

export function Sessions() {
  useTitle("Sessions");
  /** @type {Loaded<Session[]> & { more?: () => void }} */
  const { value: sessions, error, more } = usePaged(inProject("sessions"));
  /** @type {Loaded<Activity>} */
  const { value: activity } = useLoaded(inProject("activity"));
  const none = empty(
    "No sessions yet",
    prose("Each gets its summary here after its first turn. To begin, run `daybook install`."),
  );
  const unlisted = activity && !more ? activity.totals.sessions - activity.totals.summaries : 0;
  return h(
    "div",
    { class: "column" },
    h("h1", {}, "Sessions"),
    activity && charts(activity),
    h("div", {}, sessions ? (sessions.length ? sessions.map(summary) : none) : notLoaded(error)),
    unlisted > 0 && h("p", { class: "meta" }, `Not listed: ${count(unlisted, "session")} with nothing to sum up yet.`),
    h(ListEnd, { more, length: sessions?.length ?? 0 }),
  );
}
