// The prompts, commands and diffs behind a record.
import { abridged, compared } from "./diff.js";
import { AGENTS } from "./rows.js";
import { count, dayOf, prose, timeOf } from "./text.js";
import { h } from "./vendor/preact.js";

/** A diff with more lines than this starts closed. */
const SHORT_DIFF = 30;
/** Of a much longer prompt or reply, this many lines are shown at first. */
const SHORT_SPEECH = 12;

/** @type {Record<string, string>} */
const MISHAPS = { error: "Failed", refused: "Refused", unfinished: "Unfinished" };

/** @type {Record<string, string>} */
const ORDERS = { pin: "pinned it", unpin: "unpinned it", retire: "retired it", reword: "corrected it to" };

/** @param {import("./diff.js").Line[]} lines @param {boolean} isApplied */
function diff(lines, isApplied) {
  const tags = /** @type {Record<string, string>} */ (isApplied ? { "-": "del", "+": "ins" } : {});
  return h(
    "pre",
    { class: isApplied ? "diff" : "diff unapplied" },
    lines.map(({ sign, text }) => h(tags[sign] ?? "span", {}, `${sign} ${text}`)),
  );
}

/** @param {Happening} event */
function call({ text, fields }) {
  const { tool = "Shell", command, path, description, input, outcome, old = "", new: now = "", changed } = fields;
  const [subject, mishap] = [command ?? path ?? description ?? input ?? "", MISHAPS[outcome]];
  const lines = abridged(compared(old, now));
  const isEdit = !!(old || now);
  const label = isEdit && outcome !== "unfinished" ? `${mishap}: not applied` : mishap;
  const summary = h(
    "summary",
    {},
    h("b", {}, tool),
    mishap && h("span", { class: "badge reverted" }, label),
    h("code", {}, subject.split("\n")[0]),
  );
  const output = [changed && `Changed:\n${changed}`, text].filter(Boolean).join("\n\n");
  return h(
    "details",
    { open: isEdit && !mishap && lines.length <= SHORT_DIFF },
    summary,
    !isEdit && subject && h("pre", { class: "command" }, subject),
    (output || !isEdit) && h("pre", {}, output || "No output."),
    isEdit && diff(lines, !mishap),
  );
}

/** @param {string[]} lines */
function passages(lines) {
  const pieces = lines
    .join("\n")
    .split(/^```.*$/m)
    .map((piece) => piece.trim());
  return pieces.map((piece, index) =>
    index % 2 ? h("pre", {}, piece) : h("p", {}, prose(piece.replace(/^#+ /gm, ""))),
  );
}

/** @param {Happening} event @param {string} agent @param {boolean} withDay */
function speech({ speaker, at, text, fields }, agent, withDay) {
  const ordered = fields.order && `${ORDERS[fields.order] ?? "added it as"}${fields.title ? `: ${fields.title}` : "."}`;
  const name = { user: "You", assistant: agent }[speaker] ?? speaker;
  const lines = (ordered ? `${name} ${ordered}` : text).split("\n");
  const isInCode = lines.slice(0, SHORT_SPEECH).filter((line) => line.startsWith("```")).length % 2 === 1;
  const rest = lines.length > SHORT_SPEECH * 1.5 ? lines.splice(SHORT_SPEECH) : [];
  const summary = h("summary", {}, `${rest.length} more lines`);
  const folded = rest.length > 0 && h("details", {}, summary, passages(isInCode ? ["```", ...rest] : rest));
  const parts = [passages(lines), folded];
  const when = withDay ? `${dayOf(at)}, ${timeOf(at)}` : timeOf(at);
  return h("div", { class: `speech ${speaker}` }, h("p", { class: "meta" }, `${name} · ${when}`), parts);
}

/** @param {Whole} record */
export function happenings({ events, events_left_out: leftOut, agent, lesson }) {
  const told = events.filter(({ kind, text, fields }) => kind !== "memory" && (text || fields.tool || fields.order));
  const name = (!lesson && AGENTS[agent ?? ""]) || "The agent";
  /** @type {Child[]} */
  const drawn = told.map((event) =>
    ["tool", "shell"].includes(event.kind) ? call(event) : speech(event, name, !!lesson),
  );
  if (leftOut)
    drawn.splice(drawn.length / 2, 0, h("p", { class: "meta" }, `Left out here: ${count(leftOut, "event")}.`));
  return drawn.length > 0 && h("div", { class: "source" }, drawn);
}
