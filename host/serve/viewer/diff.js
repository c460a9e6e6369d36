// Compares two texts by line.

const CONTEXT = 3;
/** With more pairs of lines than this between their common ends, one text simply replaces the other. */
const MOST_PAIRS = 1_000_000;

/** @typedef {{ sign: " " | "-" | "+" | "…", text: string }} Line */

/** @type {(sign: Line["sign"], texts: string[]) => Line[]} */
const signed = (sign, texts) => texts.map((text) => ({ sign, text }));

/** By their longest common subsequence. @param {string[]} old @param {string[]} now */
function aligned(old, now) {
  if (old.length * now.length > MOST_PAIRS) return [...signed("-", old), ...signed("+", now)];
  const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--)
    for (let j = now.length - 1; j >= 0; j--)
      common[i][j] = old[i] === now[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
  /** @type {Line[]} */
  const lines = [];
  let [i, j] = [0, 0];
  while (i < old.length && j < now.length) {
    if (old[i] === now[j]) {
      lines.push({ sign: " ", text: old[i++] });
      j++;
    } else if (common[i + 1][j] >= common[i][j + 1]) lines.push({ sign: "-", text: old[i++] });
    else lines.push({ sign: "+", text: now[j++] });
  }
  return [...lines, ...signed("-", old.slice(i)), ...signed("+", now.slice(j))];
}

/** Every line of both. @param {string} before @param {string} after */
export function compared(before, after) {
  const [old, now] = [before, after].map((text) => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []));
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const middle = aligned(old.slice(head, old.length - tail), now.slice(head, now.length - tail));
  return [...signed(" ", old.slice(0, head)), ...middle, ...signed(" ", old.slice(old.length - tail))];
}

/** One `…` stands for each stretch that is far from any change. @param {Line[]} lines @returns {Line[]} */
export function abridged(lines) {
  const isNear = lines.map((_, at) =>
    lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ sign }) => sign !== " "),
  );
  return lines.flatMap((line, at) => (isNear[at] ? [line] : signed("…", at === 0 || isNear[at - 1] ? [""] : [])));
}
