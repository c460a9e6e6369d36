// The server, and the address bar, which holds every view's state.

/** @typedef {{ id: number, record: string, project: string, created_at: string, kind: string, type: string, status: string, title: string, tokens: number, pinned: boolean, agent: string | null, author?: string, snippet?: string[], files?: string[] }} Row */
/** @typedef {{ kind: string, speaker: string, at: string, text: string, fields: Record<string, string> }} Happening */
/** @typedef {Row & { status_reason: string, superseded_by: number | null, subtitle: string, narrative: string, facts: string[], concepts: string[], branch: string, speaker: string, request?: string, learned?: string[], completed?: string[], next_steps?: string[], events: Happening[], events_left_out: number, neighbours: Row[] }} Whole */
/** @typedef {{ title: string, content: Node, onChange?: () => Promise<void> }} View */

/** Storage, unlike a cookie, is seen by this port alone. */
export function token() {
  const given = parameters().get("token");
  if (given) localStorage.setItem("token", given);
  return localStorage.getItem("token") ?? "";
}

/** @type {<Answer>(path: string, method?: string, body?: object) => Promise<Answer>} */
export const api = async (path, method = "GET", body = undefined) => {
  const headers = { authorization: `Bearer ${token()}` };
  const response = await fetch(`/api/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("Daybook is not answering. Is `daybook serve` still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
};

export const parameters = () => new URLSearchParams(location.search);

/** A link that keeps the chosen project. @type {(path: string, more?: Record<string, string>) => string} */
export const linkTo = (path, more = {}) => {
  const project = parameters().get("project");
  const query = new URLSearchParams({ ...(project ? { project } : {}), ...more });
  return query.size ? `${path}?${query}` : path;
};

/** @type {(name: string, value: string) => void} */
export const setParameter = (name, value) => {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(null, "", url);
};

/** @param {string} url */
export function go(url) {
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}
