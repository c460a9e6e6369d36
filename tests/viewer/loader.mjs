import assert from "node:assert/strict";
import test from "node:test";
import { Loader } from "../../host/serve/viewer/loader.js";

const settle = () => new Promise((done) => setImmediate(done));

function watched() {
  const [loader, requests] = [new Loader(), []];
  const load = () => new Promise((resolve, reject) => requests.push({ resolve, reject }));
  return { loader, requests, load, stop: loader.watch("list", load, () => {}) };
}

test("reloads during a request come to one more, whose answer stands", async () => {
  const { loader, requests } = watched();
  const reloads = [loader.reload("list"), loader.reloadWatched(), loader.reload("list")];
  assert.equal(requests.length, 1);
  requests[0].resolve("before the change");
  await settle();
  requests[1].resolve("after it");
  await Promise.all(reloads);
  assert.deepEqual([loader.peek("list"), requests.length], [{ value: "after it" }, 2]);
});

test("a server out of reach leaves the last answer, and a refusal takes it away", async () => {
  const { loader, requests } = watched();
  requests[0].resolve("known");
  for (const [status, left] of [
    [0, "known"],
    [401, "known"],
    [404, undefined],
  ]) {
    await settle();
    const reload = loader.reload("list");
    requests.at(-1).reject({ status });
    await reload;
    assert.deepEqual(loader.peek("list"), { error: { status }, value: left });
  }
});

test("what is off show is kept for going back, but not loaded again", async () => {
  const { loader, requests, load, stop } = watched();
  requests[0].resolve("known");
  await settle();
  stop();
  await loader.reloadWatched();
  assert.deepEqual([loader.peek("list").value, requests.length], ["known", 1]);
  for (let other = 0; other <= 50; other++) loader.watch(`other ${other}`, load, () => {})();
  assert.deepEqual(loader.peek("list"), {});
});
