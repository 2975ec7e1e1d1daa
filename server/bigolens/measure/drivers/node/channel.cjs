// The lines to and from the runner. The user's code gets no part of standard output.
const { readSync, writeSync } = require("node:fs");

const chunk = Buffer.alloc(1 << 16);

function send(message) {
  writeSync(1, `\n${JSON.stringify(message)}\n`);
}

/** The runner writes one line, and then waits. */
function receive() {
  const pieces = [];
  for (let count = 0; chunk[count - 1] !== 10; ) {
    count = readSync(0, chunk);
    if (count === 0) process.exit(0);
    pieces.push(Buffer.from(chunk.subarray(0, count)));
  }
  return JSON.parse(Buffer.concat(pieces).toString());
}

function silenceOutput() {
  for (const name of ["log", "info", "warn", "error", "debug", "table", "dir", "trace"]) console[name] = () => {};
  process.stdout.write = process.stderr.write = () => true;
  Object.defineProperty(process, "stdin", { value: require("node:stream").Readable.from([]) });
}

module.exports = { send, receive, silenceOutput };
