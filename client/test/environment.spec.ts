/** The installer by itself, without VS Code. */

import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { devNull, homedir, tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { lock } from "proper-lockfile";
import { Environment, type Job } from "../src/setup/environment";
import { isolate } from "../src/setup/programs";
import { thisMachine } from "../src/setup/torch";
import { discard, PATH_WITHOUT_UV, ROOT } from "./vscode";

let home: string;
let environment: Environment;

test.beforeEach(() => {
  home = mkdtempSync(path.join(tmpdir(), "bigolens with spaces-"));
  mkdirSync(`${home}/storage`);
  mkdirSync(`${home}/bin`);
  environment = new Environment(`${home}/storage`, path.join(ROOT, "dist/server"), thisMachine(process.env));
});

test.afterEach(() => discard(home));

function job(variables: object = {}, rest: Partial<Job> = {}): Job {
  const env = { ...process.env, PATH: PATH_WITHOUT_UV, ...variables };
  return {
    basePython: "",
    wantsGpu: true,
    acceptsAnyBuild: false,
    env,
    signal: new AbortController().signal,
    onLine: () => {},
    ...rest,
  };
}

test("a project's programs and import paths are left out", () => {
  const variables = {
    PATH: "/shop/.venv/bin:.::bin:/shopping:/usr/bin",
    PYTHONPATH: "/shop",
    VIRTUAL_ENV: "/shop/.venv",
  };
  expect(isolate({ ...variables, LANG: "C" }, ["/shop"])).toEqual({
    PATH: "/shopping:/usr/bin",
    PYTHONSAFEPATH: "1",
    LANG: "C",
  });
});

test("an opened home folder keeps the user's programs", () => {
  const PATH = path.join(homedir(), ".local/bin");
  expect(isolate({ PATH }, [homedir()]).PATH).toBe(PATH);
});

test("an old Python is passed over, and the message says what to install", async () => {
  writeFileSync(`${home}/bin/python3`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await expect(environment.install("analysis", job({ PATH: `${home}/bin` }))).rejects.toThrow(
    /Install Python 3.11 to 3.14 or uv/,
  );
  expect(environment.state("analysis")).toBe("missing");
});

test("a wrong interpreter in settings is named", async () => {
  const basePython = `${home}/bin/python`;
  await expect(environment.install("analysis", job({}, { basePython }))).rejects.toThrow(/bigolens.pythonPath/);
});

test("a dropped connection is named, and leaves an install that counts as interrupted", async () => {
  const index = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(index, "listening");
  const variables = {
    PIP_CONFIG_FILE: devNull,
    PIP_INDEX_URL: `http://127.0.0.1:${(index.address() as AddressInfo).port}/simple`,
    PIP_EXTRA_INDEX_URL: "",
    PIP_RETRIES: "1",
  };
  try {
    await expect(environment.install("analysis", job(variables))).rejects.toThrow(/Check your network/);
  } finally {
    index.close();
  }
  expect(environment.state("analysis")).toBe("interrupted");
});

test("a second window waits for the first, and can be cancelled", async () => {
  const release = await lock(`${home}/storage`);
  const abort = new AbortController();
  const onLine = (line: string) => line.startsWith("Waiting") && abort.abort();
  await expect(environment.install("analysis", job({}, { signal: abort.signal, onLine }))).rejects.toThrow(/aborted/);
  await release();
  expect(environment.state("analysis")).toBe("missing");
});

test("uv installs the first stage; a new wheel or a lost interpreter is noticed", async () => {
  symlinkSync(path.join(ROOT, ".venv/bin/uv"), `${home}/bin/uv`);
  const lines: string[] = [];
  const withUv = job({ PATH: `${home}/bin:${PATH_WITHOUT_UV}` }, { onLine: (line) => lines.push(line) });
  await environment.install("analysis", withUv);
  expect(lines.join("\n")).toContain("uv pip install");
  expect(lines.join("\n")).not.toContain("torch");
  expect([environment.state("analysis"), environment.state("model")]).toEqual(["ready", "missing"]);

  writeFileSync(`${home}/storage/environment/analysis.installed`, "an older release");
  expect(environment.state("analysis")).toBe("outdated");
  await environment.install("analysis", withUv);
  expect(environment.state("analysis")).toBe("ready");

  rmSync(environment.python);
  expect(environment.state("analysis")).toBe("interrupted");
});
