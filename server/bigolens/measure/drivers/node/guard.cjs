// Stops the process before the user's code touches a file, the network or another process.
const { syncBuiltinESMExports } = require("node:module");
const fs = require("node:fs");
const net = require("node:net");
const dns = require("node:dns");

const { exit } = process;
const NODES_LOADER = /node:internal\/(modules|source_map)/;

function functionsOf(owner) {
  const isFunction = (name) => /^[a-z]/.test(name) && typeof owner[name] === "function";
  return Object.keys(owner).filter(isFunction);
}

/** The process ends at once, since the code could catch an exception and try again. */
function forbidIo(refuse) {
  let isLoading = false;

  function forbid(owner, label, names = functionsOf(owner)) {
    for (const name of names) {
      const original = owner[name];
      function guarded(...given) {
        if (isLoading) return original.apply(this, given);
        const stack = new Error().stack;
        if (NODES_LOADER.test(stack.split("\n")[2])) return whileLoading(() => original.apply(this, given));
        if (name === "readFileSync" && [0, "/dev/stdin"].includes(given[0])) return given[1] ? "" : Buffer.alloc(0);
        refuse(`calls \`${label}${name}\``, stack);
        exit(0);
      }
      if (original) owner[name] = Object.assign(guarded, original);
    }
  }

  function whileLoading(read) {
    isLoading = true;
    try {
      return read();
    } finally {
      isLoading = false;
    }
  }

  forbid(fs.promises, "fs.promises.");
  forbid(fs, "fs.");
  forbid(dns.promises, "dns.promises.");
  forbid(dns, "dns.");
  forbid(dns.Resolver.prototype, "dns.");
  forbid(require("node:child_process"), "child_process.");
  forbid(require("node:dgram").Socket.prototype, "dgram.Socket.", ["bind", "connect", "send"]);
  forbid(require("node:worker_threads"), "worker_threads.", ["Worker"]);
  forbid(net.Socket.prototype, "net.Socket.", ["connect"]);
  forbid(net.Server.prototype, "net.Server.", ["listen"]);
  forbid(process, "process.", ["kill", "dlopen", "binding", "execve"]);
  forbid(globalThis, "", ["fetch"]);
  syncBuiltinESMExports();
}

module.exports = { forbidIo };
