import assert from "node:assert/strict";
import test from "node:test";
import { abridged, compared } from "../../host/serve/viewer/diff.js";
import { prose } from "../../host/serve/viewer/text.js";

test("a diff has every line of both texts, in order", () => {
  let seed = 7;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const text = () => Array.from({ length: below(12) }, () => "abcd"[below(4)]).join("\n");
  const side = (lines, lacking) => lines.filter(({ sign }) => sign !== lacking).map((line) => line.text);
  for (let round = 0; round < 2000; round++) {
    const [before, after] = [text(), text()];
    const lines = compared(before, after);
    assert.deepEqual([side(lines, "+").join("\n"), side(lines, "-").join("\n")], [before, after]);
  }
});

test("lines far from a change are left out, whatever ends them", () => {
  const signs = abridged(compared([..."Xabcdefghij"].join("\r\n"), [..."abcdefghijY"].join("\n")));
  assert.equal(signs.map(({ sign }) => sign).join(""), "-   …   +");
});

test("bold and code are marked, and globs stay whole", () => {
  const plain = (child) =>
    Array.isArray(child) ? child.map(plain).join("") : child?.type ? `<${plain(child.props.children)}>` : (child ?? "");
  for (const code of ["src/**/*.rs and lib/**/*.rs", "f(**first, **second)", "2**8 or 3**2"])
    assert.equal(plain(prose(`**Note \`it\`:** ${code} \`**a**\``)), `<Note <it>:> ${code} <**a**>`);
});
