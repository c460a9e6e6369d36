// One record's page, where it can be pinned, corrected and forgotten.
import { api, go, linkTo } from "./api.js";
import { dayOf, h, listed, prose, timeOf, toast } from "./dom.js";
import { badge, KINDS, sortOf } from "./rows.js";
import { source } from "./source.js";

/** @typedef {import("./api.js").Whole} Whole */

const redraw = () => dispatchEvent(new PopStateEvent("popstate"));

/** @type {(title: string, verb: string, fields: HTMLElement[], act: () => Promise<unknown>) => void} */
function ask(title, verb, fields, act) {
  const submit = h("button", { class: verb === "Forget" ? "danger" : "primary" }, verb);
  const problem = h("p", { class: "problem", role: "alert" });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    submit.disabled = true;
    act().then(
      () => dialog.close(),
      (error) => {
        [problem.textContent, submit.disabled] = [error.message, false];
      },
    );
  };
  const buttons = h(
    "div",
    { class: "actions" },
    h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    submit,
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("form", { onsubmit }, h("h2", {}, title), fields, problem, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {Whole} record */
function actions({ id, pinned, title, narrative, record }) {
  const pin = () => api(`record/${id}/pin`, "POST", { pinned: !pinned }).then(redraw, toast);
  const correct = () => {
    const [heading, text] = [h("input", { value: title, required: true }), h("textarea", { rows: 6 }, narrative)];
    const save = () =>
      api(`record/${id}/correct`, "POST", {
        title: heading.value,
        text: text.value === narrative ? "" : text.value || heading.value,
      }).then(redraw);
    ask("Correct this memory", "Save", [h("label", {}, "Title", heading), h("label", {}, "What is true", text)], save);
  };
  const forget = () => {
    const extent = record === "summary" ? "its whole session" : "the prompts, replies and commands behind it";
    const erase = () =>
      api(`record/${id}`, "DELETE")
        .then(() => go(linkTo("/")))
        .then(() => toast(`#${id} is forgotten.`));
    ask(
      "Forget this for good?",
      "Forget",
      [h("p", {}, `This erases ${extent}, and all that was derived from that. No import brings it back.`)],
      erase,
    );
  };
  return h(
    "div",
    { class: "actions" },
    h("button", { onclick: pin }, pinned ? "Unpin" : "Pin"),
    record === "observation" && h("button", { onclick: correct }, "Correct"),
    h("button", { class: "quiet-danger", onclick: forget }, "Forget"),
  );
}

/** @param {Whole} record */
function aside({ id, files = [], concepts, neighbours }) {
  /** @type {(title: string, name: string, values: string[]) => import("./dom.js").Child} */
  const chips = (title, name, values) =>
    values.length > 0 &&
    h(
      "section",
      {},
      h("h2", {}, title),
      h(
        "p",
        { class: "chips" },
        values.map((value) => h("a", { href: linkTo("/", { [name]: value }) }, value)),
      ),
    );
  const around = neighbours.map((row) =>
    h(
      "li",
      {},
      h(
        "a",
        { href: linkTo(`/record/${row.id}`), "aria-current": row.id === id && "page" },
        `${KINDS[row.kind]} `,
        prose(row.title),
      ),
      row.status !== "unverified" && badge(row),
    ),
  );
  return h(
    "aside",
    {},
    chips("Files", "files", files),
    chips("Concepts", "concepts", concepts),
    h("section", {}, h("h2", {}, "Before and after"), h("ol", { class: "neighbours" }, around)),
  );
}

/** @param {string} id @returns {Promise<import("./api.js").View>} */
export async function recordPage(id) {
  /** @type {Whole} */
  const record = await api(`record/${id}`);
  const labels = [
    `#${record.id}`,
    `${dayOf(record.created_at)}, ${timeOf(record.created_at)}`,
    record.project,
    record.branch,
    sortOf(record),
    `said by ${record.author ?? record.speaker}`,
    `~${record.tokens} tokens`,
  ];
  const reason = record.status_reason.replace(/^./, (letter) => letter.toUpperCase());
  const verdict = h(
    "p",
    { class: "verdict" },
    badge(record),
    record.superseded_by ? h("a", { href: linkTo(`/record/${record.superseded_by}`) }, reason) : `${reason}.`,
  );
  const told = [
    record.record !== "exchange" && !!record.narrative && h("p", { class: "narrative" }, prose(record.narrative)),
    listed("Facts", record.facts),
    listed("Completed", record.completed),
    listed("Learned", record.learned),
    listed("Next steps", record.next_steps),
  ];
  const article = h(
    "article",
    {},
    h("p", { class: "meta" }, labels.filter(Boolean).join(" · ")),
    h("h1", {}, `${record.pinned ? "📌" : KINDS[record.kind]} `, prose(record.title)),
    h(
      "section",
      { class: "panel" },
      h("h2", { class: "unseen" }, "What is remembered"),
      verdict,
      told,
      actions(record),
    ),
    source(record),
  );
  return { title: record.title, content: h("div", { class: "with-aside" }, article, aside(record)) };
}
