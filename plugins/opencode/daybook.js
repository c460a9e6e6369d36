// Daybook's plugin for OpenCode. `daybook install` writes it, and `daybook uninstall` removes it.
// It only passes events on. Nothing here may throw, since that would fail the user's turn.
import { spawnSync } from "node:child_process";

const PROGRAM = "daybook";
const MILLISECONDS = 30_000;
const DEEPEST = 8;

/** @typedef {import("./opencode.d.ts").Part} Part */
/** @typedef {{ root: string, brief: string, turn?: string, reply?: Part, skipped: Set<string> }} Session */

/** @type {import("./opencode.d.ts").Plugin} */
export const Daybook = async ({ client, directory }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();

  /**
   * It waits, because OpenCode does not wait for event handlers when it exits.
   * @type {(event: string, id: string, parts?: Part[]) => string} Returns what the model is to be told.
   */
  function send(event, id, parts = []) {
    try {
      const { root, turn } = sessions.get(id) ?? { root: id };
      const input = JSON.stringify({ event, session: root, is_subagent: root !== id, directory, turn, parts });
      const { stdout } = spawnSync(PROGRAM, ["hook", "--agent", "opencode"], {
        input,
        encoding: "utf8",
        timeout: MILLISECONDS,
        windowsHide: true,
      });
      const { hookSpecificOutput, systemMessage } = JSON.parse(stdout || "{}");
      if (systemMessage) client.tui.showToast({ body: { message: systemMessage, variant: "warning" } }).catch(() => {});
      return hookSpecificOutput?.additionalContext ?? "";
    } catch {
      return "";
    }
  }

  /** A subagent's work is part of its parent's session. @param {string} id */
  async function rootOf(id) {
    let root = id;
    try {
      for (let depth = 0; depth < DEEPEST; depth++) {
        const parent = (await client.session.get({ path: { id: root } })).data?.parentID;
        if (!parent) break;
        root = parent;
      }
    } catch {}
    return root;
  }

  /** Daybook leaves what is in this tag out when it reads the session back. @param {string} hint */
  const marked = (hint) => `<hook_context>\n${hint}\n</hook_context>`;

  return {
    async config(config) {
      config.mcp = { daybook: { type: "local", command: [PROGRAM, "mcp"] }, ...config.mcp };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      let session = sessions.get(sessionID);
      if (!session) {
        session = { root: await rootOf(sessionID), brief: "", skipped: new Set() };
        sessions.set(sessionID, session);
        session.brief = send("start", sessionID);
      }
      Object.assign(session, { turn: message.id, reply: undefined, skipped: new Set([message.id]) });
      const [hint, last] = [send("prompt", sessionID, parts), parts.at(-1)];
      if (hint && last) {
        const place = { id: `${last.id}-daybook`, sessionID, messageID: message.id };
        parts.push({ ...place, type: "text", text: marked(hint), synthetic: true });
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const brief = sessions.get(sessionID ?? "")?.brief;
      if (brief && !system[0]?.startsWith("You are a title generator")) system.push(brief);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const output = result?.output ?? result?.content?.map((block) => block.text ?? "").join("\n\n");
      const state = { status: "completed", input: args, output, metadata: result?.metadata };
      const hint = send("tool", sessionID, [{ type: "tool", tool, callID, state }]);
      if (hint && typeof result?.output === "string") result.output += `\n\n${marked(hint)}`;
    },

    async event({ event: { type, properties } }) {
      const { part, info, sessionID = part?.sessionID ?? "" } = properties ?? {};
      const session = sessions.get(sessionID);
      if (!session) return;
      if (type === "message.updated" && info && (info.role === "user" || info.summary === true)) {
        session.skipped.add(info.id);
      } else if (type === "message.part.updated" && part?.state?.status === "error") {
        // A call that fails reaches no other hook.
        send("tool", sessionID, [part]);
      } else if (type === "message.part.updated" && part?.type === "text" && part.time?.end) {
        if (!session.skipped.has(part.messageID ?? "")) session.reply = part;
      } else if (type === "session.compacted" && session.root === sessionID) {
        session.brief = send("compacted", sessionID);
      } else if (type === "session.idle") {
        send("idle", sessionID, session.reply ? [session.reply] : []);
        session.reply = undefined;
      }
    },

    // No event says that a session has ended.
    async dispose() {
      for (const [id, { root }] of sessions) if (root === id) send("end", id);
    },
  };
};
