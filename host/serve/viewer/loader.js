// Holds all that was loaded, by key. It shows what it has at once, and loads again whatever is on show.

/** Those that nothing shows are kept for going back. */
const MOST_KEPT = 50;
const UNAUTHORIZED = 401;

/** @typedef {(known: any) => Promise<unknown>} Load */
/** @typedef {{ state: Loaded<any>, load: Load, watchers: Set<() => void>, loading?: Promise<void>, isStale: boolean }} Entry */

/** The server is out of reach, which says nothing against what it answered before. @param {Refusal} error */
export const isOutOfReach = ({ status }) => status === 0 || status === UNAUTHORIZED;

export class Loader {
  /** The least recently watched first. @type {Map<string, Entry>} */
  #entries = new Map();

  /** @type {(key: string) => Loaded<any>} */
  peek = (key) => this.#entries.get(key)?.state ?? {};

  /** Returns the function that ends it. @param {string} key @param {Load} load @param {() => void} watcher */
  watch(key, load, watcher) {
    const entry = this.#entries.get(key) ?? { state: {}, load, watchers: new Set(), isStale: false };
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    entry.watchers.add(watcher);
    this.dropUnwatched(MOST_KEPT);
    if (!entry.loading) this.reload(key);
    return () => entry.watchers.delete(watcher);
  }

  /** One request at a time for a key. If one is under way, another follows it. @param {string} key */
  async reload(key) {
    const entry = this.#entries.get(key);
    if (!entry) return;
    entry.isStale = true;
    entry.loading ??= this.#catchUp(entry);
    await entry.loading;
  }

  async reloadWatched() {
    const watched = [...this.#entries].filter(([, entry]) => entry.watchers.size);
    await Promise.all(watched.map(([key]) => this.reload(key)));
  }

  dropUnwatched(kept = 0) {
    const unwatched = [...this.#entries].filter(([, entry]) => !entry.watchers.size);
    for (const [key] of unwatched.reverse().slice(kept)) this.#entries.delete(key);
  }

  /** @param {Entry} entry */
  async #catchUp(entry) {
    while (entry.isStale) {
      entry.isStale = false;
      const known = entry.state.value;
      entry.state = await entry.load(known).then(
        (value) => ({ value }),
        (error) => ({ error, value: isOutOfReach(error) ? known : undefined }),
      );
      for (const watcher of entry.watchers) watcher();
    }
    entry.loading = undefined;
  }
}
