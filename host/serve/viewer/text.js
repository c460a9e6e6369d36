// Words, dates and numbers. Stored text only ever becomes a text node, never markup.
import { h } from "./vendor/preact.js";

/** Code in backticks, or bold. The `**` of a glob, a power or a Python argument is neither. */
const MARKED = /`([^`\n]+)`|(?<![A-Za-z0-9/*])\*\*(?![\s/*.])((?:`[^`\n]+`|[^`\n])+?)(?<![\s/(])\*\*/;

/** @param {string} text @returns {Child[]} */
export function prose(text) {
  return text.split(MARKED).map((piece, index) => {
    if (!piece || index % 3 === 0) return piece;
    return index % 3 === 1 ? h("code", {}, piece) : h("strong", {}, prose(piece));
  });
}

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

/** Leaves out those that are empty. @param {unknown[]} labels */
export const dotted = (...labels) => labels.filter(Boolean).join(" · ");

const DAY = new Intl.DateTimeFormat(undefined, { weekday: "short", day: "numeric", month: "long", year: "numeric" });
const SHORT_DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const TIME = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** @param {string} iso */
export const dayOf = (iso) => DAY.format(new Date(iso));

/** @param {string} iso */
export const shortDayOf = (iso) => SHORT_DAY.format(new Date(iso));

/** @param {string} iso */
export const timeOf = (iso) => TIME.format(new Date(iso));
