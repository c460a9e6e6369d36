// Open steps by branch, which can be reworded and closed.
import { inProject } from "./address.js";
import { api } from "./api.js";
import { CONFLICT, Dialog, field, savedMeanwhile } from "./dialogs.js";
import { change } from "./live.js";
import { toast } from "./parts.js";
import { count, prose, shortDayOf } from "./text.js";
import { useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** `siblings` are the ids of the steps that were open at first. @param {{ step: Step, siblings: string[], close: () => void }} props */
function Editing({ step, siblings, close }) {
  const [successor, setSuccessor] = useState(/** @type {Step | undefined} */ (undefined));
  const act = (/** @type {Record<string, string>} */ { text }) =>
    change("steps/edit", "POST", { step: (successor ?? step).id, text }).catch(async (error) => {
      if (error.status !== CONFLICT) throw error;
      /** @type {Session} */
      const { open_steps: now } = await api(`record/${step.summary}`);
      const reworded = now.find(({ id }) => !siblings.includes(id));
      setSuccessor(reworded);
      throw new Error(`this step was ${reworded ? "changed" : "closed"} meanwhile, so yours was not saved`);
    });
  const words = h("textarea", { name: "text", rows: 3, required: true, defaultValue: step.text });
  const question = { title: "Edit this step", verb: successor ? "Replace it with mine" : "Save", act, close };
  return h(Dialog, question, successor && savedMeanwhile([successor.text]), field("Step", words));
}

/** @param {Step[]} steps */
export const byBranch = (steps) => [...Map.groupBy(steps, (step) => step.branch)];

/** @param {{ steps: Step[], branch: string }} props */
export function OpenWork({ steps, branch: checkedOut }) {
  const [editing, setEditing] = useState(/** @type {{ step: Step, siblings: string[] } | undefined} */ (undefined));
  const line = (/** @type {Step} */ step) => {
    const finish = () =>
      change("steps/close", "POST", { step: step.id }).then(() => toast(`Closed: ${step.text}`), toast);
    const origin = h("a", { href: inProject(`/record/${step.summary}`) }, shortDayOf(step.since));
    return h(
      "li",
      { key: step.id, class: "step" },
      h(
        "p",
        { class: "words" },
        prose(step.text),
        h(
          "span",
          { class: "meta reason" },
          origin,
          " · ",
          step.told ? count(step.tokens ?? 0, "token") : "not in this brief",
        ),
      ),
      h("button", { onClick: () => setEditing({ step, siblings: steps.map(({ id }) => id) }) }, "Edit"),
      h("button", { onClick: finish }, "Close"),
    );
  };
  const groups = byBranch(steps).map(([branch, own]) =>
    h(
      "div",
      { key: branch },
      h(
        "h3",
        { class: "branch" },
        branch || "No branch",
        !!branch && branch === checkedOut && [" ", h("span", { class: "badge current" }, "checked out")],
      ),
      h("ul", { class: "bare" }, own.map(line)),
    ),
  );
  return [
    groups.length ? groups : h("p", { class: "meta" }, "Nothing was left open."),
    editing && h(Editing, { ...editing, close: () => setEditing(undefined) }),
  ];
}
