// Answers the runner's requests. runners/base.py describes them.
const { readFileSync } = require("node:fs");
const { basename } = require("node:path");
const { receive, send, silenceOutput } = require("./channel.cjs");
const { forbidIo } = require("./guard.cjs");
const { load, loaded, missing } = require("./modules.cjs");
const { build, ListNode, TreeNode } = require("./values.cjs");

const task = JSON.parse(readFileSync(process.argv.pop(), "utf8"));
const now = process.hrtime.bigint;

function where(stack) {
  for (const line of String(stack).split("\n")) {
    const path = [...loaded.keys()].find((each) => line.includes(`${each}:`));
    if (path) return ` at ${basename(path)}:${Number.parseInt(line.split(`${path}:`)[1], 10)}`;
  }
  return "";
}

function failure(error) {
  const place = where(error?.stack);
  if (/Maximum call stack/.test(error?.message)) return { error: `overflowed the stack${place}`, cause: "stack" };
  const mayBeMissing = missing.size > 0 && error instanceof TypeError;
  const hint = mayBeMissing ? ` (not loaded: ${[...missing].slice(0, 3).join(", ")})` : "";
  const message = String(error?.message ?? error).split("\n")[0].slice(0, 200);
  return { error: `threw ${error?.name ?? "a value"}${place}: ${message}${hint}` };
}

/** The object that holds it, and its name there. */
function locate({ path, name }) {
  const module = load(path, "");
  const [first, ...rest] = name.split(".");
  if (rest.length === 0) return { module, owner: { [first]: module.named(first) }, name: first };
  const last = rest.pop();
  return { module, owner: rest.reduce((outer, part) => outer[part], module.named(first)), name: last };
}

function preparer() {
  const { module, owner, name } = locate(task.function);
  const maker = task.generator && locate(task.generator);
  const isMethod = task.needsReceiver && typeof owner === "function";
  if (!task.function.isConstructor && !isMethod && typeof owner?.[name] !== "function") {
    throw new Error(`\`${task.function.name}\` cannot be reached from the top level of its file`);
  }
  return (data, signature) => {
    const given = maker ? maker.owner[maker.name](...data) : [];
    const forReceiver = [];
    signature.forEach(([, kind, role], at) => {
      const value = build(kind, data[at], module);
      if (role === "spread") given.push(...value);
      else (role === "receiver" ? forReceiver : given).push(value);
    });
    if (task.function.isConstructor) return () => new (name === "constructor" ? owner : owner[name])(...given);
    if (!isMethod) return () => owner[name](...given);
    const receiver = maker && given[0] instanceof owner ? given.shift() : new owner(...forReceiver);
    return () => receiver[name](...given);
  };
}

async function timed(prepare, [effort, data, signature]) {
  let wall = Number.POSITIVE_INFINITY;
  let cpu = wall;
  const end = performance.now() + 1000 * effort;
  do {
    const call = prepare(data, signature);
    const used = process.cpuUsage();
    const before = now();
    const result = call();
    if (result?.[Symbol.toStringTag] === "Generator") for (const _ of result);
    else if (result?.[Symbol.toStringTag] === "AsyncGenerator") for await (const _ of result);
    else if (result instanceof Promise) await result;
    wall = Math.min(wall, Number(now() - before) / 1e9);
    const { user, system } = process.cpuUsage(used);
    cpu = Math.min(cpu, (user + system) / 1e6);
    globalThis.$result = result; // So that the work is not optimised away.
  } while (performance.now() < end);
  return { wall, cpu };
}

async function serve() {
  silenceOutput();
  Object.assign(globalThis, { ListNode, TreeNode });
  if (!task.allowsIo) forbidIo((what, stack) => send({ refused: what + where(stack) }));
  const prepare = preparer();
  send({});
  for (;;) send(await timed(prepare, receive()).catch(failure));
}

serve().catch((error) => send(failure(error)));
