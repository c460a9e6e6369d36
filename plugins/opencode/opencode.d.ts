// As much of OpenCode's plugin interface as daybook.js uses.

export interface Part {
  type: string;
  id?: string;
  sessionID?: string;
  messageID?: string;
  text?: string;
  synthetic?: boolean;
  time?: { end?: number };
  tool?: string;
  callID?: string;
  state?: { status: string };
}

interface Client {
  session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
  tui: { showToast(request: { body: { message: string; variant: string } }): Promise<unknown> };
}

interface Event {
  type: string;
  properties?: { sessionID?: string; part?: Part; info?: { id: string; role?: string; summary?: unknown } };
}

interface Hooks {
  config(config: { mcp?: object }): Promise<void>;
  "chat.message"(input: { sessionID: string }, output: { message: { id: string }; parts: Part[] }): Promise<void>;
  "experimental.chat.system.transform"(input: { sessionID?: string }, output: { system: string[] }): Promise<void>;
  "tool.execute.after"(
    input: { tool: string; sessionID: string; callID: string; args: unknown },
    output?: { output?: string; content?: { text?: string }[]; metadata?: unknown },
  ): Promise<void>;
  event(input: { event: Event }): Promise<void>;
  dispose(): Promise<void>;
}

export type Plugin = (input: { client: Client; directory: string }) => Promise<Hooks>;
