// The address bar, which holds every view's state, and the place that was reached on each page of the history.

/** @type {Map<string, number>} */
const places = new Map();

export const parameters = () => new URLSearchParams(location.search);

/** Tells one visit to a page from another. @returns {string} */
export const visit = () => history.state;

export const placeReached = () => places.get(visit()) ?? 0;

/** A link or a route that keeps the chosen project. @type {(path: string, more?: Record<string, string>) => string} */
export const inProject = (path, more = {}) => {
  const project = parameters().get("project");
  const query = String(new URLSearchParams({ ...(project ? { project } : {}), ...more }));
  return query ? `${path}?${query}` : path;
};

/** @type {(name: string, value: string) => void} */
export const setParameter = (name, value) => {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  history.replaceState(visit(), "", url);
  dispatchEvent(new PopStateEvent("popstate"));
};

/** @param {string} url */
export function go(url) {
  places.set(visit(), scrollY);
  history.pushState(crypto.randomUUID(), "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function takeOverLinks() {
  history.scrollRestoration = "manual";
  history.replaceState(crypto.randomUUID(), "");
  addEventListener("scroll", () => places.set(visit(), scrollY));
  addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (link?.origin !== location.origin || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.href);
  });
}
