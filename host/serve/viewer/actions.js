// Pinning, correcting, retiring and forgetting a record.
import { api } from "./api.js";
import { CONFLICT, Dialog, field, savedMeanwhile } from "./dialogs.js";
import { change, loader } from "./live.js";
import { listed, notLoaded, toast } from "./parts.js";
import { sortOf } from "./rows.js";
import { count, prose } from "./text.js";
import { useLayoutEffect, useState } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** @param {{ record: Whole, close: () => void }} props */
function Correcting({ record, close }) {
  const [opened] = useState(record);
  const [seen, setSeen] = useState(record);
  const act = async (/** @type {Record<string, string>} */ { title, text = "" }) => {
    const words = opened.lesson ? { text: title } : { title, text: text === seen.narrative ? "" : text || title };
    const correction = { ...words, was_title: seen.title, was_text: seen.narrative };
    await change(`record/${opened.id}/correct`, "POST", correction).catch(async (error) => {
      if (error.status === CONFLICT) setSeen(await api(`record/${opened.id}`));
      throw error;
    });
  };
  const fields = opened.lesson
    ? field("Lesson", h("textarea", { name: "title", rows: 3, required: true, defaultValue: opened.title }))
    : [
        field("Title", h("input", { name: "title", required: true, defaultValue: opened.title })),
        field("What is true", h("textarea", { name: "text", rows: 6, defaultValue: opened.narrative })),
      ];
  const isOvertaken = seen !== opened;
  const question = { title: `Correct #${opened.id}`, verb: isOvertaken ? "Replace it with mine" : "Save", act, close };
  return h(Dialog, question, isOvertaken && savedMeanwhile([seen.title, seen.narrative]), fields);
}

/** @param {Plan} plan */
function extentOf({ events, erased, revised, files }) {
  const line = (/** @type {Row} */ row) => [
    `#${row.id} `,
    prose(row.title),
    h("span", { class: "meta" }, ` (${sortOf(row)})`),
  ];
  const behind = events ? `, and ${count(events, "event")} behind them: prompts, replies and tool calls` : "";
  return h(
    "div",
    {},
    h("p", {}, `This erases ${count(erased.length, "record")}${behind}. No import brings that back.`),
    listed("To be erased", erased.map(line)),
    listed("To be worded again from what remains", revised.map(line)),
    listed("Files to be rewritten", files),
  );
}

/** @param {{ record: Whole, close: () => void, afterwards?: () => void }} props */
function Forgetting({ record: { id }, close, afterwards }) {
  const [{ value: plan, error }, setPlan] = useState(/** @type {Loaded<Plan>} */ ({}));
  useLayoutEffect(() => {
    api(`record/${id}/forget-plan`).then(
      (value) => setPlan({ value }),
      (error) => setPlan({ error }),
    );
  }, [id]);
  const erase = async () => {
    await api(`record/${id}`, "DELETE");
    loader.dropUnwatched();
    afterwards?.();
    toast(`#${id} is forgotten.`);
    await loader.reloadWatched();
    loader.dropUnwatched();
  };
  const question = { title: `Forget #${id} for good?`, verb: "Forget", act: plan && erase, close, isGrave: true };
  return h(Dialog, question, plan ? extentOf(plan) : notLoaded(error));
}

/** @param {{ record: Whole, afterForgetting?: () => void }} props */
export function Actions({ record, afterForgetting }) {
  const [asking, setAsking] = useState("");
  const { id, lesson } = record;
  const close = () => setAsking("");
  const isEnded = !!lesson && record.status === "superseded";
  const isPinned = record.pinned && !isEnded;
  const pin = () => change(`record/${id}/pin`, "POST", { pinned: !isPinned }).catch(toast);
  const retire = () =>
    change(`record/${id}/retire`).then(() => toast(`#${id} is retired. Pinning brings it back.`), toast);
  return h(
    "div",
    { class: "actions" },
    h("button", { onClick: pin }, isPinned ? "Unpin" : "Pin"),
    (lesson || record.record === "observation") && h("button", { onClick: () => setAsking("correct") }, "Correct"),
    lesson && !isEnded && h("button", { onClick: retire }, "Retire"),
    h("button", { class: "quiet-danger", onClick: () => setAsking("forget") }, "Forget"),
    asking === "correct" && h(Correcting, { record, close }),
    asking === "forget" && h(Forgetting, { record, close, afterwards: afterForgetting }),
  );
}
