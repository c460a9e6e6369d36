// Starts the page.
import { parameters, setParameter, takeOverLinks } from "./address.js";
import { keepToken } from "./api.js";
import { frame } from "./frame.js";
import { keepUpToDate } from "./live.js";
import { render } from "./vendor/preact.js";

/** `j` and `k` move through a list, and `/` goes to the search box. @param {KeyboardEvent} event */
function followKeys(event) {
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea, select, dialog *");
  if (isTyping || event.ctrlKey || event.metaKey) return;
  const stops = [...document.querySelectorAll(".card a, .session h2 a, .part > .lesson > summary")];
  const step = { j: 1, k: -1 }[event.key];
  const search = event.key === "/" && document.querySelector("[name=query]");
  const focused = stops.indexOf(document.activeElement ?? document.body);
  const firstInView = stops.find((stop) => stop.getBoundingClientRect().top > 0);
  const target = step ? (focused < 0 ? firstInView : stops[focused + step]) : search;
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  target.focus();
}

const draw = () => render(frame(), /** @type {Element} */ (document.querySelector("#page")));

document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
takeOverLinks();
const token = parameters().get("token");
setParameter("token", "");
if (token) await keepToken(token);
// A view may change the address while it is drawn.
addEventListener("popstate", () => queueMicrotask(draw));
addEventListener("keydown", followKeys);
draw();
keepUpToDate();
