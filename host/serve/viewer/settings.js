// Settings, beside exactly what the next session would be told.
import { api, parameters } from "./api.js";
import { h, toast } from "./dom.js";

/** For each heading: the key, its label, and its choices if it has few. @type {Record<string, [string, string, string[]?][]>} */
const GROUPS = {
  "The index": [
    ["on_start", "At session start", ["inject", "ask", "off"]],
    ["context.observations", "Observations"],
    ["context.sessions", "From sessions"],
    ["context.types", "Only these types"],
    ["context.concepts", "Only these concepts"],
  ],
  Hints: [
    ["hints.errors", "When an error comes back"],
    ["hints.files", "When a file is first opened"],
    ["hints.prompts", "When a prompt matches earlier work"],
  ],
  Optional: [
    ["notes.by_agent", "Ask the agent to end replies with a note"],
    ["llm.provider", "Model that rewrites memory", ["none", "claude", "anthropic", "gemini", "openrouter", "openai"]],
    ["llm.daily_tokens", "Its tokens a day"],
    ["channel", "Channel", ["stable", "beta"]],
    ["endless.enabled", "Endless Mode (beta channel)"],
  ],
  Recording: [
    ["capture.enabled", "Record sessions"],
    ["capture.skip_tools", "Skip these tools"],
    ["capture.exclude_projects", "Exclude these folders"],
    ["capture.only_projects", "Record only these folders"],
    ["files.enabled", "Write history.md and context.md"],
  ],
};

/** @returns {Promise<import("./api.js").View>} */
export async function settings() {
  /** @type {[Record<string, string | number | boolean | string[]>, { projects: string[] }]} */
  const [values, { projects }] = await Promise.all([api("settings"), api("projects")]);
  const project = parameters().get("project") ?? projects[0];
  const [text, cost] = [h("pre", { id: "preview" }), h("span", { class: "badge" })];

  async function preview() {
    /** @type {{ context: string, tokens: number }} */
    const told = project ? await api(`preview?${new URLSearchParams({ project })}`) : { context: "", tokens: 0 };
    const shown = told.context || "It would be told nothing.";
    if (text.textContent !== shown) text.textContent = shown;
    cost.textContent = `${told.tokens.toLocaleString()} tokens`;
  }

  /** @param {[string, string, string[]?]} setting */
  function control([key, label, choices]) {
    const value = values[key];
    const type = { boolean: "checkbox", number: "number" }[/** @type {string} */ (typeof value)] ?? "text";
    const input = choices
      ? h(
          "select",
          {},
          choices.map((choice) => h("option", { selected: choice === value }, choice)),
        )
      : h("input", {
          type,
          checked: value === true,
          value: String(value),
          placeholder: Array.isArray(value) && "a, b",
        });
    input.addEventListener("change", async () => {
      const typed = input instanceof HTMLInputElement && type === "checkbox" ? input.checked : input.value;
      try {
        /** @type {{ warnings: string[] }} */
        const { warnings } = await api("settings", "POST", { [key]: typed });
        await preview();
        input.setAttribute("aria-invalid", "false");
        toast(warnings.length ? `Saved, but ${warnings.join("; ")}` : "Saved.");
      } catch (refusal) {
        input.setAttribute("aria-invalid", "true");
        toast(/** @type {Error} */ (refusal));
      }
    });
    return h("label", { class: "setting" }, label, input);
  }

  await preview();
  const groups = Object.entries(GROUPS).map(([title, entries]) =>
    h("section", { class: "panel" }, h("h2", {}, title), entries.map(control)),
  );
  const told = h(
    "section",
    { class: "panel preview" },
    h("h2", {}, project ? `The next session in ${project} is told` : "The next session is told", cost),
    text,
  );
  const rest = h(
    "p",
    { class: "meta" },
    "Keys, retention and the rest are set with ",
    h("code", {}, "daybook config"),
    ".",
  );
  return {
    title: "Settings",
    content: h("div", {}, h("h1", {}, "Settings"), h("div", { class: "beside" }, h("div", {}, groups, rest), told)),
    onChange: preview,
  };
}
