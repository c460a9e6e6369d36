// A project's first page: what its next session will be told, and what each part costs.
import { inProject, parameters, setParameter } from "./address.js";
import { AddingLesson, LESSON_KINDS, LessonLine } from "./lesson.js";
import { useLoaded } from "./live.js";
import { nothingYet, notLoaded, toast, useTitle } from "./parts.js";
import { byBranch, OpenWork } from "./steps.js";
import { count, dotted, prose } from "./text.js";
import { useLayoutEffect, useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** @param {Lesson[]} lessons */
const lines = (lessons) => lessons.map((lesson) => h(LessonLine, { key: lesson.id, lesson }));

/** There may be thousands, so they are drawn only when asked for. @param {{ summary: string, lessons: Lesson[] }} props */
function Folded({ summary, lessons }) {
  const [isOpen, setOpen] = useState(false);
  const onToggle = (/** @type {{ currentTarget: HTMLDetailsElement }} */ event) => setOpen(event.currentTarget.open);
  const details = { class: "folded", open: isOpen, onToggle };
  return lessons.length > 0 && h("details", details, h("summary", {}, summary), isOpen && lines(lessons));
}

/** @type {(title: string, entries: (Lesson | Step)[], ...content: Child[]) => Child} */
function part(title, entries, ...content) {
  const tokens = entries.reduce((sum, entry) => sum + (entry.told ? (entry.tokens ?? 0) : 0), 0);
  const cost = tokens > 0 && h("span", { class: "meta cost" }, count(tokens, "token"));
  return h("section", { class: "panel part", "aria-label": title }, h("header", {}, h("h2", {}, title), cost), content);
}

/** @param {string} title @param {Lesson[]} lessons @param {string | null} off */
function lessonsOfKind(title, lessons, off) {
  const [told, untold] = [lessons.filter((it) => it.told), lessons.filter((it) => !it.told)];
  const none = !lessons.length && h("p", { class: "meta" }, "None yet.");
  const summary = `${untold.length} not told${off ? "" : ": no room, out of date, or in the project's instructions"}`;
  return part(title, lessons, none, lines(told), h(Folded, { summary, lessons: untold }));
}

/** @param {Brief} brief */
function copy({ markdown, steps }) {
  const open = byBranch(steps).map(
    ([branch, own]) => `\n## Open${branch && ` on ${branch}`}\n\n${own.map((step) => `- ${step.text}\n`).join("")}`,
  );
  // In a file of instructions, `@path` would pull a file in.
  const all = (markdown + open.join("").replaceAll(" @", " \\@")).trimStart();
  navigator.clipboard.writeText(all).then(() => toast(all ? "Copied." : "There is nothing to copy yet."), toast);
}

/** @type {(title: string, told: { context: string, tokens: number }) => Child} */
export const wordForWord = (title, { context, tokens }) =>
  h(
    "section",
    { class: "panel part" },
    h("header", {}, h("h2", {}, title), h("span", { class: "meta cost" }, count(tokens, "token"))),
    h("pre", { id: "preview" }, context || "It would be told nothing."),
  );

/** @param {{ project: string }} props */
function OfProject({ project }) {
  const [isAdding, setAdding] = useState(false);
  /** @type {Loaded<Brief>} */
  const { value: brief, error } = useLoaded(inProject("brief"));
  const title = h("h1", {}, `What the next session in ${project} is told`);
  if (!brief) return [title, notLoaded(error)];
  const { lessons, steps, branch } = brief;
  const ended = lessons.filter((it) => !it.active && !it.told);
  const position = (/** @type {Lesson} */ { id, told }) => (told ? brief.context.indexOf(`#${id} `) : 0);
  const standing = lessons.filter((it) => it.active || it.told).sort((one, other) => position(one) - position(other));
  const ofKind = (/** @type {string} */ kind) => standing.filter((it) => it.kind === kind);
  const about = brief.off ? `Nothing: ${brief.off}` : `${count(brief.tokens, "token")} in all`;
  const head = h(
    "header",
    { class: "brief-head" },
    h("div", {}, title, h("p", { class: "meta" }, prose(dotted(branch && `On ${branch}`, about)))),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary", onClick: () => setAdding(true) }, "Add a lesson"),
      h("button", { onClick: () => copy(brief) }, "Copy as Markdown"),
    ),
  );
  const parts = h(
    "div",
    {},
    Object.entries(LESSON_KINDS).map(([kind, { heading }]) => lessonsOfKind(heading, ofKind(kind), brief.off)),
    part("Open work", steps, h(OpenWork, { steps, branch })),
    h(Folded, { summary: `${count(ended.length, "lesson")} ended or in doubt`, lessons: ended }),
  );
  return [
    head,
    h("div", { class: "halves" }, parts, wordForWord("Word for word", brief)),
    isAdding && h(AddingLesson, { project, close: () => setAdding(false) }),
  ];
}

export function BriefPage() {
  useTitle("Brief");
  /** @type {Loaded<{ projects: string[] }>} */
  const { value, error } = useLoaded("projects");
  const [project, latest] = [parameters().get("project"), value?.projects[0]];
  useLayoutEffect(() => {
    if (!project && latest) setParameter("project", latest);
  }, [project, latest]);
  if (project) return h(OfProject, { project });
  return [h("h1", { class: "unseen" }, "Brief"), value && !latest ? nothingYet() : notLoaded(error)];
}
