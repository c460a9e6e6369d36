// What the routes answer, as far as the viewer reads it.

type Child = import("./vendor/preact.js").Child;
type Typed = { currentTarget: HTMLInputElement };
type Submitted = Event & { currentTarget: HTMLFormElement };

interface Refusal extends Error {
  /** 0 when the server did not answer. */
  status: number;
}

interface Loaded<Value> {
  value?: Value;
  error?: Refusal;
}

interface Row {
  id: number;
  record: string;
  session_id: string;
  project: string;
  created_at: string;
  kind: string;
  status: string;
  title: string;
  tokens: number;
  pinned: boolean;
  agent: string | null;
  author?: string;
  snippet?: string[];
  files?: string[];
}

interface Happening {
  kind: string;
  speaker: string;
  at: string;
  text: string;
  fields: Record<string, string>;
}

interface Lesson {
  id: number;
  kind: string;
  text: string;
  job?: string;
  speaker: string;
  sessions: number;
  last_seen: string;
  tokens: number;
  pinned: boolean;
  active: boolean;
  reason: string | null;
  told?: boolean;
}

interface Step {
  id: string;
  text: string;
  branch: string;
  summary: number;
  since: string;
  told?: boolean;
  tokens?: number;
}

interface Brief {
  branch: string;
  context: string;
  tokens: number;
  markdown: string;
  /** Why a session is told nothing. */
  off: string | null;
  lessons: Lesson[];
  steps: Step[];
}

interface Whole extends Row {
  status_reason: string;
  superseded_by: number | null;
  narrative: string;
  facts: string[];
  concepts: string[];
  branch: string;
  speaker: string;
  events: Happening[];
  events_left_out: number;
  neighbours: Row[];
  lesson?: Lesson;
  sources?: Row[];
}

interface Session extends Whole {
  started_at: string;
  tasks: Row[];
  task_count: number;
  open_steps: Step[];
  next_steps: string[];
  completed: string[];
  learned: string[];
}

interface Facet {
  kind: string;
  obs_type: string;
  agent: string | null;
  status: string;
  has_files: boolean;
}

interface Plan {
  events: number;
  erased: Row[];
  revised: Row[];
  files: string[];
}

type Days = { day: string; amount: number }[];

interface Activity {
  observations: Days;
  tokens: Days;
  token_days: number;
  totals: { sessions: number; observations: number; summaries: number };
}

type Setting = string | number | boolean | string[];

interface Component {
  name: string;
  role: string;
  version: string;
  digest: string;
  enabled: boolean;
  projects: string[];
  source: string;
  asks: string[];
  grants: { capability: string; folder?: string }[];
  problem: string | null;
}

interface Status {
  sessions: number;
  observations: number;
  pending: number;
  failed: number;
  trouble: string[];
  paused: string[];
  safeguards: { capture: boolean; masking: boolean; policies: string[] };
  injected: Record<string, number>;
  llm: { provider: string; tokens_today: number; daily_tokens: number };
}
