// Settings, beside exactly what the next session would be told.
import { parameters } from "./address.js";
import { wordForWord } from "./brief.js";
import { control } from "./controls.js";
import { useLoaded } from "./live.js";
import { notLoaded, useTitle } from "./parts.js";
import { prose } from "./text.js";
import { h } from "./vendor/preact.js";

/** @typedef {import("./controls.js").Warning} Warning */

/** @type {Warning} */
const sendsTo = (provider) =>
  provider !== "none" &&
  `Prompts, replies and commands of your sessions will be sent to ${provider}, or to \`llm.base_url\` if that is set.`;

/** @type {Warning} */
const sendsMore = (tokens, all) =>
  all["llm.provider"] !== "none" &&
  Number(tokens) > Number(all["llm.daily_tokens"]) &&
  `More of your sessions may be sent to ${all["llm.provider"]} each day.`;

/** @type {Warning} */
const recordsAgain = (isOn, all) =>
  isOn === true && all["llm.provider"] !== "none" && `Sessions will be recorded, and sent to ${all["llm.provider"]}.`;

/** @type {Warning} */
const stopsKeepingOut = (entry) => `\`${entry}\` will be recorded from now on.`;

/** @type {Warning} */
const recordsEverywhere = (_, all) =>
  /** @type {string[]} */ (all["capture.only_projects"]).length === 1 &&
  "With no folder left here, every project will be recorded.";

/** @type {Record<string, import("./controls.js").Described[]>} */
const GROUPS = {
  "The brief": [
    { name: "on_start", label: "At session start", choices: ["inject", "ask", "off"] },
    { name: "context.observations", label: "Observations" },
    { name: "context.sessions", label: "From sessions" },
    { name: "context.types", label: "Only these types" },
    { name: "context.concepts", label: "Only these concepts" },
  ],
  Hints: [
    { name: "hints.lessons", label: "When a lesson applies" },
    { name: "hints.errors", label: "When an error comes back" },
    { name: "hints.files", label: "When a file is first opened" },
    { name: "hints.prompts", label: "When a prompt matches earlier work" },
  ],
  Optional: [
    { name: "notes.by_agent", label: "Ask the agent to end replies with a note" },
    {
      name: "llm.provider",
      label: "Model that rewrites memory",
      choices: ["none", "claude", "anthropic", "gemini", "openrouter", "openai"],
      warning: sendsTo,
    },
    { name: "llm.daily_tokens", label: "Its tokens a day", warning: sendsMore },
    { name: "channel", label: "Channel", choices: ["stable", "beta"] },
    { name: "endless.enabled", label: "Endless Mode (beta channel)" },
  ],
  Recording: [
    { name: "capture.enabled", label: "Record sessions", warning: recordsAgain },
    { name: "capture.skip_tools", label: "Skip these tools", warning: stopsKeepingOut },
    { name: "capture.exclude_projects", label: "Exclude these folders", warning: stopsKeepingOut },
    { name: "capture.only_projects", label: "Record only these folders", warning: recordsEverywhere },
    { name: "files.enabled", label: "Write history.md and context.md" },
  ],
};

/** @param {{ project: string }} props */
function Preview({ project }) {
  /** @type {Loaded<{ context: string, tokens: number, has_own_settings: boolean }>} */
  const { value: told, error } = useLoaded(`preview?${new URLSearchParams({ project })}`);
  if (!told) return notLoaded(error);
  const overridden = h(
    "p",
    { class: "panel" },
    prose(`In ${project}, its \`daybook.toml\` comes before these settings.`),
  );
  return h("div", {}, told.has_own_settings && overridden, wordForWord(`The next session in ${project} is told`, told));
}

export function Settings() {
  useTitle("Settings");
  /** @type {Loaded<Record<string, Setting>>} */
  const { value: all, error } = useLoaded("settings");
  /** @type {Loaded<{ projects: string[] }>} */
  const { value: known } = useLoaded("projects");
  const [title, project] = [h("h1", {}, "Settings"), parameters().get("project") ?? known?.projects[0]];
  if (!all) return [title, notLoaded(error)];
  const groups = Object.entries(GROUPS).map(([heading, settings]) =>
    h(
      "section",
      { class: "panel" },
      h("h2", {}, heading),
      settings.map((setting) => control({ ...setting, all })),
    ),
  );
  const rest = h(
    "p",
    { class: "meta rest" },
    prose("Keys, masking, retention and the rest are set with `daybook config`."),
  );
  return [title, h("div", { class: "beside" }, h("div", {}, groups, rest), project && h(Preview, { project }))];
}
