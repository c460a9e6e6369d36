// What every page has: the bar at its top, and the view that the address names.
import { go, inProject, parameters, placeReached, visit } from "./address.js";
import { BriefPage } from "./brief.js";
import { Feed } from "./feed.js";
import { isFiltered } from "./filters.js";
import { useLoaded } from "./live.js";
import { NotFound, RecordPage } from "./record.js";
import { Sessions } from "./sessions.js";
import { Settings } from "./settings.js";
import { System } from "./system.js";
import { prose } from "./text.js";
import { useLayoutEffect, useRef } from "./vendor/hooks.js";
import { h } from "./vendor/preact.js";

/** @type {Record<string, { label: string, view: () => Child }>} */
const PAGES = {
  "/": { label: "Brief", view: BriefPage },
  "/memory": { label: "Memory", view: Feed },
  "/sessions": { label: "Sessions", view: Sessions },
  "/settings": { label: "Settings", view: Settings },
  "/system": { label: "System", view: System },
};

const ADVICE = {
  Offline:
    "Daybook is not answering, so this page may be out of date. Run `daybook serve --open`; on the same port, it reconnects.",
  Locked:
    "This page has no valid token: `daybook serve` makes a new one each time it starts. " +
    "Open the URL that it printed, in any tab, and this one carries on.",
};

function currentPath() {
  const path = location.pathname.replace(/(.)\/$/, "$1");
  // A link to a search may have no path.
  return path === "/" && isFiltered() ? "/memory" : path;
}

function view() {
  const id = currentPath().match(/^\/record\/(\d+)$/)?.[1];
  if (id) return h(RecordPage, { id });
  const page = PAGES[currentPath()];
  return page ? h(page.view, {}) : h(NotFound, { reason: "there is no such page" });
}

function ProjectPicker() {
  /** @type {Loaded<{ projects: string[] }>} */
  const { value } = useLoaded("projects");
  const [chosen, path] = [parameters().get("project") ?? "", currentPath()];
  const projects = new Set([...(path === "/" ? [] : [""]), ...(value?.projects ?? []), chosen]);
  const onChange = (/** @type {Typed} */ { currentTarget: { value: project } }) => {
    const query = parameters();
    if (project) query.set("project", project);
    else query.delete("project");
    go(`${path in PAGES ? path : "/memory"}?${query}`);
  };
  const options = [...projects].map((key) => h("option", { key, value: key }, key || "All projects"));
  return h("select", { id: "project", "aria-label": "Project", value: chosen, onChange }, options);
}

function switchTheme() {
  const root = document.documentElement.style;
  const isDark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.colorScheme);
}

function Top() {
  const { value, error } = useLoaded("revision");
  const trouble = error && (error.status ? "Locked" : "Offline");
  const link = trouble ?? (value ? "Live" : "");
  const links = Object.entries(PAGES).map(([path, { label }]) =>
    h("a", { href: inProject(path), "aria-current": path === currentPath() ? "page" : undefined }, label),
  );
  const icon = h("img", { src: "/assets/icon.svg", alt: "", width: 24, height: 24 });
  return h(
    "header",
    { class: "top" },
    h("a", { class: "brand", href: inProject("/") }, icon, "Daybook"),
    h("nav", { "aria-label": "Views" }, links),
    h(
      "div",
      { class: "tools" },
      h("span", { id: "link", role: "status", class: link.toLowerCase() }, link),
      h(ProjectPicker, {}),
      h("button", { "aria-label": "Switch between light and dark", onClick: switchTheme }, "◐"),
    ),
    trouble && h("p", { class: "advice", role: "alert" }, prose(ADVICE[trouble])),
  );
}

/** It is made anew for each visit, so no dialog outlives its page. */
function Main() {
  const [main, place] = [useRef(/** @type {HTMLElement | null} */ (null)), useRef(placeReached())];
  useLayoutEffect(() => {
    scrollTo(0, place.current);
    const isChoosing = document.activeElement?.id === "project";
    if (!isChoosing) main.current?.focus({ preventScroll: true });
  }, []);
  return h("main", { ref: main, tabindex: -1 }, view());
}

export const frame = () => h("div", {}, h(Top, {}), h(Main, { key: visit() }));
