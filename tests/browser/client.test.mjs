// Run by test_js_client.py, which starts the daemon.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { Searchlight, SearchlightError } from "../../clients/js/searchlight.js";

const daemon = new Searchlight(process.env.DAEMON_URL);
const request = { text: "The red car is parked outside.", model: "lstm-en-fr" };

async function collect(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}

/** A client of a server that answers as a proxy or a broken connection might. */
async function clientOf(context, answer) {
  const server = createServer((_, response) => answer(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  context.after(() => server.close().closeAllConnections());
  return new Searchlight(`http://127.0.0.1:${server.address().port}`);
}

test("each route answers", async () => {
  assert.ok((await daemon.models()).some(({ id }) => id === request.model));
  const { source, target, steps } = await daemon.attention(request);
  assert.equal(steps[0].weights[0][0].length, source.ids.length);
  assert.deepEqual((await daemon.tokenize(request)).source.ids, source.ids);
  assert.equal((await daemon.translate(request)).translation, target.text);
  assert.ok((await daemon.context(request)).steps[0].context[0][0].length > 1);
  assert.match((await daemon.align({ ...request, target: target.text })).alignment.pharaoh, /^\d+-\d+/);
  assert.deepEqual((await daemon.attend({ query: [0], keys: [[1], [3]] })).context, [2]);
  assert.equal((await daemon.translate({ ...request, text: ["Hello.", "Thanks."] })).length, 2);
});

test("spans index JavaScript strings", async () => {
  const text = "The 🙂 red car.";
  const [{ alignment }] = (await daemon.translate({ ...request, text })).sentences;
  assert.ok(alignment.source_words.some((word) => word.text === "car"));
  for (const word of alignment.source_words) assert.equal(text.slice(...word.span), word.text);
});

test("a stream's steps are those of the whole reply", async () => {
  const events = await collect(daemon.stream("attention", request));
  const steps = events.filter(({ event }) => event === "step").map(({ data }) => data);
  assert.deepEqual([events[0].event, events.at(-1).event], ["source", "done"]);
  assert.deepEqual(steps, (await daemon.attention(request)).steps);
});

test("a refusal throws its detail", async () => {
  const refused = (error) =>
    error instanceof SearchlightError && error.status === 404 && /absent/.test(error.message);
  await assert.rejects(daemon.translate({ ...request, model: "absent" }), refused);
  await assert.rejects(collect(daemon.stream("translate", { ...request, model: "absent" })), refused);
});

test("no event follows an abort", async () => {
  const call = new AbortController();
  const stream = daemon.stream("attention", request, { signal: call.signal });
  await stream.next();
  call.abort();
  await assert.rejects(stream.next(), { name: "AbortError" });
});

test("leaving the loop closes the connection", async (context) => {
  let closed;
  const client = await clientOf(context, (response) => {
    closed = once(response, "close");
    response.write("event: step\ndata: {}\n\n");
  });
  for await (const _ of client.stream("attention", request)) break;
  await closed;
});

test("events may be cut anywhere, and an error event throws", async (context) => {
  const sent =
    'event: step\r\ndata: {"token":"▁é"}\r\n\r\nevent: error\ndata: {"status":504,"detail":"late"}\n\n';
  const client = await clientOf(context, async (response) => {
    for (const byte of Buffer.from(sent)) {
      response.write(Buffer.of(byte));
      await pause(1);
    }
    response.end();
  });
  const stream = client.stream("attention", request);
  assert.deepEqual((await stream.next()).value, { event: "step", data: { token: "▁é" } });
  await assert.rejects(stream.next(), { status: 504, message: "late" });
});

test("a stream that stops short is an error", async (context) => {
  const client = await clientOf(context, (response) => response.end("event: step\ndata: {}\n\n"));
  await assert.rejects(collect(client.stream("attention", request)), /ended before/);
});

test("a proxy's error page keeps its status and Retry-After", async (context) => {
  const client = await clientOf(context, (response) =>
    response.writeHead(503, { "Retry-After": 7 }).end("<h1>"),
  );
  await assert.rejects(client.models(), { status: 503, retryAfter: 7 });
});
