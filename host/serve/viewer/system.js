// The safeguards, the queue, the components and the log.
import { inProject, parameters } from "./address.js";
import { useLoaded } from "./live.js";
import { notLoaded, useTitle } from "./parts.js";
import { dotted, prose } from "./text.js";
import { h } from "./vendor/preact.js";

/** @type {(value: number | string, label: string) => Child} */
const figure = (value, label) => h("p", { class: "panel figure" }, h("b", {}, value.toLocaleString()), label);

/** @param {Status} status */
function figures({ sessions, observations, pending, failed, injected, llm }) {
  return h(
    "div",
    { class: "figures" },
    figure(sessions, "sessions, all projects"),
    figure(observations, "observations"),
    figure(pending, "events in the queue"),
    figure(failed, "events failed"),
    figure(injected.tokens, `tokens injected in ${injected.days} days`),
    figure(`${injected.records_read} of ${injected.records_offered}`, "offered records were read"),
    llm.provider !== "none" && figure(llm.tokens_today, `of ${llm.daily_tokens.toLocaleString()} model tokens today`),
  );
}

/** @param {Status} status */
function safeguards({ safeguards: { capture, masking, policies }, paused, llm }) {
  const project = parameters().get("project");
  /** @type {(isAmiss: boolean, text: string) => Child} */
  const line = (isAmiss, text) => h("li", { class: isAmiss ? "problem" : "" }, prose(text));
  const lines = [
    (!capture || !paused.length) &&
      line(!capture, `Recording is ${capture ? "on" : "off"}${project ? ` in ${project}` : ""}.`),
    paused.map((root) => line(true, `Recording is paused in ${root === "*" ? "all projects" : root}.`)),
    line(
      !masking,
      masking ? "Secrets are masked." : "Masking is off, so secrets are stored as they are (`capture.redact`).",
    ),
    line(
      false,
      llm.provider === "none" ? "Nothing is sent to a model." : `Sessions are sent to a model: ${llm.provider}.`,
    ),
    policies.length
      ? policies.map((policy) => line(false, `A policy applies: ${policy}.`))
      : line(false, "No policy applies."),
  ];
  return h("section", { class: "panel listed" }, h("h2", {}, "Safeguards"), h("ul", {}, lines));
}

/** @param {Component} component */
function component({ name, role, version, digest, enabled, projects, source, asks, grants, problem }) {
  const access = asks.map((ask) => {
    const grant = grants.find(({ capability }) => capability === ask);
    return `${ask}: ${grant ? (grant.folder ?? "granted") : "not granted"}`;
  });
  const chosenBy = projects.map((root) => root.split(/[/\\]/).pop()).join(", ");
  const [state, isOn] = [chosenBy ? `On in ${chosenBy}` : enabled ? "On" : "Off", enabled || !!chosenBy];
  return h(
    "li",
    {},
    h("p", {}, h("b", {}, name), ` ${version} `, h("span", { class: isOn ? "badge current" : "badge" }, state)),
    h("p", { class: "meta" }, dotted(role, source, digest.slice(0, 19), access.join(" · ") || "asks for nothing")),
    problem && h("p", { class: "problem" }, problem),
  );
}

export function System() {
  useTitle("System");
  /** @type {Loaded<Status>} */
  const { value: status, error } = useLoaded(inProject("status"));
  /** @type {Loaded<Component[]>} */
  const { value: components = [] } = useLoaded(inProject("components"));
  /** @type {Loaded<{ logs: string }>} */
  const { value: log } = useLoaded("logs?limit=40");
  const parts = status && [
    status.trouble.map((notice) => h("p", { class: "panel problem" }, prose(notice))),
    safeguards(status),
    figures(status),
    h(
      "section",
      { class: "panel" },
      h("h2", {}, "Components"),
      h("ul", { class: "components bare" }, components.map(component)),
    ),
    h("section", { class: "panel" }, h("h2", {}, "Recent log"), h("pre", {}, log?.logs || "Nothing has been logged.")),
  ];
  return h("div", { class: "column" }, h("h1", {}, "System"), parts ?? notLoaded(error));
}
