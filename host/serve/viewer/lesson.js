// A lesson: its line in the brief, which opens to its evidence, and the form that adds one.
import { Actions } from "./actions.js";
import { Dialog, field } from "./dialogs.js";
import { change, useLoaded } from "./live.js";
import { listed, notLoaded, toast } from "./parts.js";
import { linkLine } from "./rows.js";
import { happenings } from "./source.js";
import { capitalised, count, dayOf, dotted, prose } from "./text.js";
import { useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** In the order of the page. @type {Record<string, { heading: string, example: string }>} */
export const LESSON_KINDS = {
  rule: { heading: "Rules", example: "Never edit the generated client by hand" },
  command: { heading: "Commands", example: "make test-fast" },
  pitfall: { heading: "Pitfalls", example: "The staging database is reset every night" },
  decision: { heading: "Decisions", example: "Prices are whole cents, since floats rounded wrongly" },
};

/** @type {Record<string, string>} */
const ORIGINS = { user: "your words", assistant: "the agent's words", tool: "counted from commands" };

/** @param {Lesson} lesson */
export const aboutLesson = ({ speaker, sessions, last_seen: lastSeen }) =>
  dotted(ORIGINS[speaker], count(sessions, "session"), `last on ${dayOf(lastSeen)}`);

/** @param {Whole} record */
export const evidence = (record) => [
  happenings(record),
  listed(
    "From",
    (record.sources ?? []).map((row) => linkLine(row)),
  ),
];

/** @param {{ id: number }} props */
function Opened({ id }) {
  /** @type {Loaded<Whole>} */
  const { value: record, error } = useLoaded(`record/${id}`);
  if (!record?.lesson) return notLoaded(error);
  const about = h("p", { class: "meta" }, dotted(`#${id}`, aboutLesson(record.lesson)));
  return h("div", { class: "opened" }, about, h(Actions, { record }), evidence(record));
}

/** Those that were open stay so when the user comes back. @type {Set<number>} */
const opened = new Set();

/** @param {{ lesson: Lesson }} props */
export function LessonLine({ lesson }) {
  const { id, job, text, pinned, speaker, reason, tokens } = lesson;
  const [isOpen, setOpen] = useState(opened.has(id));
  const onToggle = (/** @type {{ currentTarget: HTMLDetailsElement }} */ { currentTarget: { open } }) => {
    opened[open ? "add" : "delete"](id);
    setOpen(open);
  };
  const words = h(
    "span",
    { class: "words" },
    pinned && lesson.active && "📌 ",
    job ? [h("span", { class: "job" }, job), " ", h("code", {}, text)] : prose(text),
    speaker === "assistant" && [" ", h("span", { class: "badge" }, "the agent's note")],
    reason && h("span", { class: "meta reason" }, `${capitalised(reason)}.`),
  );
  const cost = lesson.told && h("span", { class: "meta cost" }, count(tokens, "token"));
  return h(
    "details",
    { class: "lesson", "data-id": id, open: isOpen, onToggle },
    h("summary", {}, words, cost),
    isOpen && h(Opened, { id }),
  );
}

/** @param {{ project: string, close: () => void }} props */
export function AddingLesson({ project, close }) {
  const [kind, setKind] = useState("rule");
  const act = async (/** @type {Record<string, string>} */ fields) => {
    /** @type {{ id: number }} */
    const { id } = await change("lessons", "POST", { ...fields, project });
    toast(`Added #${id}.`);
  };
  const onChange = (/** @type {Typed} */ event) => setKind(event.currentTarget.value);
  const kinds = Object.keys(LESSON_KINDS).map((value) => h("option", { value }, capitalised(value)));
  return h(
    Dialog,
    { title: "Add a lesson", verb: "Add", act, close },
    field("Kind", h("select", { name: "kind", value: kind, onChange }, kinds)),
    kind === "command" && field("What it is for, in a word", h("input", { name: "job", placeholder: "test" })),
    field("Lesson", h("textarea", { name: "text", rows: 3, required: true, placeholder: LESSON_KINDS[kind].example })),
  );
}
