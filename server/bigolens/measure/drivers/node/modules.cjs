// Loads the project's modules, which the runner resolves and rewrites. See languages/javascript/commonjs.py.
const { createRequire } = require("node:module");
const { dirname } = require("node:path");
const { pathToFileURL } = require("node:url");
const { compileFunction } = require("node:vm");
const { receive, send } = require("./channel.cjs");

const PARAMETERS = ["$module", "module", "exports", "require", "__filename", "__dirname"];
const loaded = new Map();
const resolved = new Map();
/** The imports that could not be loaded. One matters only if it is used. */
const missing = new Set();

function defineGetters(target, getters) {
  for (const [name, get] of Object.entries(getters)) {
    Object.defineProperty(target, name, { get, enumerable: true, configurable: true });
  }
}

class Module {
  #waiting = [];
  #isLoading = true;
  names = {};

  constructor(path) {
    this.path = path;
    this.exports = this.own = Object.defineProperty({}, "__esModule", { value: true, writable: true });
    this.meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), env: {} };
    this.nodeRequire = createRequire(path);
  }

  run(code) {
    const require = Object.assign((source) => this.require(source), this.nodeRequire);
    // The inner function lets the code declare a `require` or `module` of its own.
    const body = compileFunction(`return (function () { ${code}\n}).call(this)`, PARAMETERS, { filename: this.path });
    body.call(this.exports, this, this, this.exports, require, this.path, dirname(this.path));
    this.#isLoading = false;
    for (const bind of this.#waiting) bind(this.exports);
  }

  require(source) {
    const own = load(source, this.path);
    return own ? own.exports : this.nodeRequire(source);
  }

  /** In a cycle of imports a name may have no value yet, so it is bound again once its module has run. */
  link(source, setters) {
    const bind = (exports) => {
      for (const set of setters) attempt(() => set(exports));
    };
    const own = load(source, this.path);
    const exports = own ? own.exports : attempt(() => this.nodeRequire(source));
    if (own && own.#isLoading) own.#waiting.push(bind);
    if (exports === undefined) missing.add(source);
    else bind(exports);
  }

  declare(getters) {
    defineGetters(this.names, getters);
  }

  provide(getters) {
    defineGetters(this.own, getters);
  }

  provideAll(exports) {
    const names = Object.keys(exports).filter((name) => name !== "default" && !(name in this.own));
    this.provide(Object.fromEntries(names.map((name) => [name, () => exports[name]])));
  }

  defaultOf(exports) {
    return exports.__esModule && "default" in exports ? exports.default : exports;
  }

  /** What a name at its top level stands for, exported or not. */
  named(name) {
    const { exports } = this;
    const whole = typeof exports === "function" ? exports : exports?.default;
    return attempt(() => this.names[name]) ?? exports?.[name] ?? globalThis[name] ?? whole;
  }
}

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Null for a module that is not the project's. */
function load(source, importer) {
  const key = `${importer}\0${source}`;
  if (resolved.has(key)) return resolved.get(key);
  send({ import: source, from: importer });
  const found = receive();
  const isNew = found && !loaded.has(found.path);
  if (isNew) loaded.set(found.path, new Module(found.path));
  const module = found && loaded.get(found.path);
  resolved.set(key, module);
  if (isNew) module.run(found.code);
  return module;
}

module.exports = { load, loaded, missing };
