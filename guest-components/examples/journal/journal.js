// A summarizer in JavaScript, built from the WIT alone. It keeps a plain journal:
// one entry for each request, in the user's own words, with the files it changed.
import { all } from "daybook:component/settings@1.0.0";

/** @typedef {{ kind: string, speaker: string, text: string, fields: [string, string][] }} Happening */
/** @typedef {{ title: string, files: string[], filesRead: string[] }} Entry */

/** @type {(text: string, length: number) => string} */
const shortened = (text, length) => {
  // By code point: half of a surrogate pair cannot cross to the host.
  const characters = Array.from(text.trim());
  return characters.length > length ? `${characters.slice(0, length).join("")}…` : text.trim();
};

/** @type {(events: Happening[], action: string) => string[]} */
const pathsOf = (events, action) => {
  const calls = events.map((event) => Object.fromEntries(event.fields));
  const done = calls.filter((call) => call.action === action && call.outcome === "ok" && call.path);
  return [...new Set(done.map((call) => call.path))];
};

/** @param {Happening[]} turn @param {number} start @param {string} prefix */
function entry(turn, start, prefix) {
  const files = pathsOf(turn, "edited");
  const names = files.map((path) => path.split("/").pop()).slice(0, 3);
  const request = shortened(turn[0].text.trim().split("\n")[0], 70);
  return {
    title: `${prefix}${request}${names.length ? ` → ${names.join(", ")}` : ""}`,
    subtitle: "",
    narrative: shortened(turn.filter((event) => event.kind === "reply").pop()?.text ?? "", 600),
    facts: [],
    files,
    filesRead: pathsOf(turn, "read"),
    speaker: "user",
    importance: files.length ? 60 : 25,
    events: Uint32Array.from(turn, (_, position) => start + position),
    extras: [],
  };
}

export const about = {
  describe: () => ({ name: "journal", version: "0.1.0", description: "One entry for each request", asks: [] }),
};

export const summarize = {
  /** @param {Happening[]} events */
  observe(events) {
    const prefix = Object.fromEntries(all()).prefix ?? "";
    const starts = events.flatMap((event, position) =>
      event.kind === "prompt" && event.text.trim() ? [position] : [],
    );
    return starts.map((start, index) => entry(events.slice(start, starts[index + 1]), start, prefix));
  },

  /** @param {Entry[]} entries @param {Happening[]} events */
  sumUp: (entries, events) => ({
    request: shortened(events.find((event) => event.kind === "prompt")?.text ?? "", 240),
    investigated: [...new Set(entries.flatMap((entry) => entry.filesRead))],
    learned: entries.filter((entry) => !entry.files.length).map((entry) => entry.title),
    completed: entries.filter((entry) => entry.files.length).map((entry) => entry.title),
    nextSteps: [],
    files: [...new Set(entries.flatMap((entry) => entry.files))],
    commands: [],
    extras: [],
  }),
};
