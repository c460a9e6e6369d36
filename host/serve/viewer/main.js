// Shows the view that the address names, and keeps it live.
import { api, go, linkTo, parameters, setParameter, token } from "./api.js";
import { empty, h, toast } from "./dom.js";
import { feed } from "./feed.js";
import { recordPage } from "./record.js";
import { sessions } from "./sessions.js";
import { settings } from "./settings.js";
import { system } from "./system.js";

const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {import("./api.js").View | undefined} */
let view;
let [shownAt, latest, isRefreshing, isStale] = ["", 0, false, false];

async function listProjects() {
  /** @type {{ projects: string[] }} */
  const { projects } = await api("projects");
  const chosen = parameters().get("project") ?? "";
  const options = [...new Set(["", ...projects, chosen])].map((value) =>
    h("option", { value, selected: value === chosen }, value || "All projects"),
  );
  if (document.activeElement !== part("#project")) part("#project").replaceChildren(...options);
}

async function show() {
  const [asked, [, name, id]] = [++latest, location.pathname.split("/")];
  const open = { record: () => recordPage(id), sessions, settings, system }[name] ?? feed;
  listProjects().catch(toast);
  const next = await open().catch((error) => ({
    title: "Not found",
    content: h(
      "div",
      {},
      h("h1", { class: "unseen" }, "Error"),
      empty("That cannot be shown", `${error.message.split("\n")[0]}. `, h("a", { href: "/" }, "Back to memory")),
    ),
  }));
  if (asked !== latest) return;
  view = next;
  document.title = `${view.title} · Daybook`;
  part("#view").replaceChildren(view.content);
  for (const link of part("nav").querySelectorAll("a")) {
    link.href = linkTo(link.pathname);
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  if (shownAt && shownAt !== location.pathname) {
    scrollTo(0, 0);
    part("#view").focus({ preventScroll: true });
  }
  shownAt = location.pathname;
}

/** One refresh at a time, however fast the store changes. */
async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    await Promise.all([view?.onChange?.(), listProjects()]).catch(toast);
    await new Promise((done) => setTimeout(done, 150));
  }
  isRefreshing = false;
}

function listen() {
  const stream = new EventSource(`/stream?${new URLSearchParams({ token: token() })}`);
  const say = (/** @type {string} */ state) =>
    Object.assign(part("#link"), { textContent: state, className: state.toLowerCase() });
  stream.onopen = () => say("Live");
  stream.onerror = () => say("Offline");
  // Every batch ends with this one, also the first after a reconnection.
  stream.onmessage = ({ data }) => JSON.parse(data).type === "processing_status" && refresh();
}

addEventListener("popstate", show);
addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (link?.origin !== location.origin || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
});
addEventListener("keydown", (event) => {
  if (/** @type {Element} */ (event.target).matches("input, textarea, select") || event.ctrlKey || event.metaKey)
    return;
  const links = [...document.querySelectorAll(".card a, .session h2 a")];
  const step = { j: 1, k: -1 }[event.key];
  const target = step
    ? links[links.indexOf(document.activeElement ?? document.body) + step]
    : event.key === "/" && part("[name=query]");
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  target.focus();
});
part("#project").addEventListener("change", (event) => {
  setParameter("project", /** @type {HTMLSelectElement} */ (event.target).value);
  if (location.pathname.startsWith("/record")) go(linkTo("/"));
  else show();
});
part("#theme").addEventListener("click", () => {
  const root = document.documentElement.style;
  const isDark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.colorScheme);
});

document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
token();
setParameter("token", "");
show().then(listen);
