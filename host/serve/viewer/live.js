// Keeps what is on show up to date. It asks and never holds a connection, of which a browser has only six.
import { api } from "./api.js";
import { Loader } from "./loader.js";
import { useLayoutEffect, useState } from "./vendor/hooks.js";

const ASK_EVERY_MS = 400;
/** A change to the code, a policy or a component shows in no revision. */
const RELOAD_EVERY_MS = 3000;
const PAGE = 30;
const LARGEST_PAGE = 100;

export const loader = new Loader();

/** @template Value @param {string} path @param {(known?: Value) => Promise<Value>} load @returns {Loaded<Value>} */
export function useLoaded(path, load = () => api(path)) {
  const [, redraw] = useState({});
  useLayoutEffect(() => loader.watch(path, load, () => redraw({})), [path]);
  return loader.peek(path);
}

/** How many rows of each list were asked for. @type {Map<string, number>} */
const lengths = new Map();

/** @typedef {{ rows: any[], isAll: boolean }} Pages */

/** Adds to a list that is wanted longer, and otherwise reads all of it again. @param {string} path @param {Pages} [known] */
async function loadPages(path, known) {
  const wanted = lengths.get(path) ?? PAGE;
  const rows = known && !known.isAll && known.rows.length < wanted ? [...known.rows] : [];
  let isAll = false;
  while (rows.length < wanted && !isAll) {
    const limit = Math.min(LARGEST_PAGE, wanted - rows.length);
    /** @type {Row[]} */
    const page = await api(`${path}${path.includes("?") ? "&" : "?"}offset=${rows.length}&limit=${limit}`);
    rows.push(...page);
    isAll = page.length < limit;
  }
  return { rows, isAll };
}

/** @template {Row} Item @param {string} path @returns {Loaded<Item[]> & { more?: () => void }} */
export function usePaged(path) {
  /** @type {Loaded<Pages>} */
  const { value, error } = useLoaded(path, (known) => loadPages(path, known));
  if (!value) return { error };
  const more = () => {
    lengths.set(path, value.rows.length + PAGE);
    loader.reload(path);
  };
  // A row that arrives between two pages pushes another into both.
  return { value: [...new Map(value.rows.map((row) => [row.id, row])).values()], more: value.isAll ? undefined : more };
}

/** Shows the outcome, whether it was taken or refused. @type {typeof api} */
export const change = async (path, method = "POST", body = undefined) => {
  try {
    return await api(path, method, body);
  } finally {
    await loader.reloadWatched();
  }
};

export async function keepUpToDate() {
  let [seen, reloadedAt] = [loader.peek("revision").value?.revision, Date.now()];
  for (;;) {
    await new Promise((done) => setTimeout(done, ASK_EVERY_MS));
    if (document.hidden) continue;
    await loader.reload("revision");
    const { value, error } = loader.peek("revision");
    const revision = error ? undefined : value?.revision;
    if (revision && (revision !== seen || Date.now() - reloadedAt > RELOAD_EVERY_MS)) {
      await loader.reloadWatched();
      reloadedAt = Date.now();
    }
    seen = revision;
  }
}
