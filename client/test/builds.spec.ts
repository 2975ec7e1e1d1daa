/** Which PyTorch and which Python a set-up takes: real uv and pip, with stand-ins for the indexes, the GPU and Pythons. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { Environment, type Job } from "../src/setup/environment";
import { run } from "../src/setup/programs";
import { findPython } from "../src/setup/python";
import { type Machine, thisMachine } from "../src/setup/torch";
import { discard, ROOT } from "./vscode";

const PYTHON = path.join(ROOT, ".venv/bin/python");
const UV = path.join(ROOT, ".venv/bin/uv");
const UNREACHABLE = { UV_OFFLINE: "1" };

let packages: string;
let indexes: ChildProcess;
let port: number;
let home: string;
let log: string[];

test.beforeAll(async () => {
  packages = mkdtempSync(path.join(tmpdir(), "bigolens-"));
  const script = path.join(__dirname, "indexes.py");
  const child = spawn(PYTHON, [script, packages, UV], { stdio: ["ignore", "pipe", "inherit"] });
  indexes = child;
  port = Number(await once(child.stdout, "data"));
});

test.afterAll(() => {
  indexes.kill();
  discard(packages);
});

test.beforeEach(() => {
  home = mkdtempSync(path.join(packages, "with spaces-"));
  mkdirSync(`${home}/storage`);
  mkdirSync(`${home}/bin`);
  log = [];
});

function program(name: string, script: string): string {
  writeFileSync(`${home}/bin/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return `${home}/bin/${name}`;
}

/** A script that describes itself as that Python would. */
function posingAs(minor: number, machine = "x86_64 aarch64", isUsual = true): string {
  return `echo "[\\"$0\\", ${minor}, \\"${machine}\\", ${isUsual}]"`;
}

function job(variables: object = {}, rest: Partial<Job> = {}): Job {
  writeFileSync(`${home}/uv.toml`, `[[index]]\nurl = "${packages}/index"\nformat = "flat"\ndefault = true\n`);
  const env = {
    PATH: `${home}/bin`,
    HOME: home,
    HTTPS_PROXY: `http://127.0.0.1:${port}`,
    UV_INSECURE_HOST: "download.pytorch.org",
    UV_CONFIG_FILE: `${home}/uv.toml`,
    UV_PYTHON_DOWNLOADS: "never",
    PIP_CONFIG_FILE: devNull,
    PIP_NO_INDEX: "1",
    PIP_FIND_LINKS: `${packages}/index`,
    ...variables,
  };
  const { signal } = new AbortController();
  const onLine = (line: string) => log.push(line);
  return { basePython: PYTHON, wantsGpu: true, acceptsAnyBuild: false, env, signal, onLine, ...rest };
}

async function withAnalysis(machine: Partial<Machine> = {}, installer = "uv"): Promise<Environment> {
  if (installer === "uv") symlinkSync(UV, `${home}/bin/uv`);
  const whole = { ...thisMachine(job().env), ...machine };
  const environment = new Environment(`${home}/storage`, `${packages}/bundle`, whole);
  await environment.install("analysis", job());
  return environment;
}

function versionOf(name: string, { python }: Environment): string {
  return execFileSync(python, ["-c", `import ${name}; print(${name}.__version__)`], { encoding: "utf8" }).trim();
}

test("without a GPU it announces and takes the CPU build", async () => {
  const environment = await withAnalysis();
  expect(environment.download(true)).toBe("CPU build, about 320 MB");
  await environment.install("model", job());
  expect([versionOf("torch", environment), environment.state("model")]).toEqual(["2.13.0+cpu", "ready"]);
});

for (const [driver, build, toolkit, installer] of [
  ["580.95.05", "cu130", "13.0", "uv"],
  ["550.54.15", "cu126", "12.6", "pip"],
] as const) {
  test(`driver ${driver} gets ${build}, and ${installer} adds its CUDA from the configured index`, async () => {
    program("nvidia-smi", "echo GPU 0");
    const environment = await withAnalysis({}, installer);
    expect(environment.download(true)).toBe("CUDA build, about 3 GB");
    await environment.install("model", job({ UV_CUDA_DRIVER_VERSION: driver }));
    expect(versionOf("torch", environment)).toBe(`2.13.0+${build}`);
    expect(versionOf("cuda_toolkit", environment)).toBe(toolkit);
  });
}

for (const [why, status, wantsGpu] of [
  ["a driver that does not work", 9, true],
  ["the setting for the device", 0, false],
] as const) {
  test(`${why} gives the CPU build`, async () => {
    program("nvidia-smi", `exit ${status}`);
    const environment = await withAnalysis();
    await environment.install("model", job({ UV_CUDA_DRIVER_VERSION: "580.95.05" }, { wantsGpu }));
    expect(versionOf("torch", environment)).toBe("2.13.0+cpu");
  });
}

test("it asks before it falls back to a larger download", async () => {
  const environment = await withAnalysis();
  const question = { remedy: "consent", message: expect.stringContaining("CUDA build, about 3 GB") };
  await expect(environment.install("model", job(UNREACHABLE))).rejects.toMatchObject(question);
  expect(environment.state("model")).toBe("missing");
  await environment.install("model", job(UNREACHABLE, { acceptsAnyBuild: true }));
  expect(versionOf("torch", environment)).toBe("2.13.0");
});

test("Windows with a GPU falls back to the index's smaller build unasked", async () => {
  const environment = await withAnalysis({ platform: "win32", arch: "x64", nvidiaSmi: program("nvidia-smi", "") });
  await environment.install("model", job(UNREACHABLE));
  expect(versionOf("torch", environment)).toBe("2.13.0");
  expect(log.join("\n")).toMatch(/--torch-backend=auto.*did not give the CUDA build/s);
});

test("Windows without a GPU needs only the index, and an update keeps the PyTorch that is there", async () => {
  await (await withAnalysis({ platform: "win32", arch: "x64" })).install("model", job());
  writeFileSync(`${home}/storage/environment/model.installed`, "an older release");
  const updated = new Environment(`${home}/storage`, `${packages}/bundle`, thisMachine(job().env));
  expect([updated.state("model"), updated.download(true)]).toEqual(["outdated", undefined]);
  await updated.install("model", job());
  expect([updated.state("model"), versionOf("torch", updated)]).toEqual(["ready", "2.13.0"]);
  expect(log.join("\n")).not.toContain("--torch-backend");
});

test("a system without PyTorch gets the rest, and an earlier failure there is no damage", async () => {
  const environment = await withAnalysis({ platform: "darwin", arch: "x64" });
  writeFileSync(`${home}/storage/environment/model.installed`, "started");
  await environment.install("model", job());
  expect([environment.state("analysis"), environment.state("model")]).toEqual(["ready", "unsupported"]);
  expect(log.join("\n")).not.toContain("torch");
});

test("a Python with wheels is preferred, also through Windows' launcher, but any recent one will do", async () => {
  const found = async () => {
    const python = await findPython({ ...job(), cwd: home });
    return python && [path.basename(python.path), python.hasWheels];
  };
  program("python", posingAs(10));
  expect(await found()).toBeUndefined();
  program("python3", posingAs(15));
  program("python3.14", posingAs(14, "x86_64 aarch64", false));
  program("python3.13", posingAs(13, "win32"));
  expect(await found()).toEqual(["python3", false]);
  program("py", `[ "$1" = -3.12 ] && ${posingAs(12)}`);
  expect(await found()).toEqual(["py", true]);
});

test("uv is asked for a Python with wheels; without one the analysis is installed and the model says why not", async () => {
  program("python3", posingAs(15).replace("$0", PYTHON));
  program("uv", `case "$*" in *cpython*) exit 2;; esac; exec "${UV}" "$@"`);
  const environment = new Environment(`${home}/storage`, `${packages}/bundle`, thisMachine(job().env));
  await environment.install("analysis", job({}, { basePython: "" }));
  expect(log.join("\n")).toContain("--python cpython>=3.11,<3.15");

  const packagesFolder = execFileSync(environment.python, ["-c", "import site; print(site.getsitepackages()[0])"]);
  writeFileSync(`${String(packagesFolder).trim()}/newer.pth`, "import sys; sys.version_info = (3, 15, 0)");
  const failure = { remedy: "repair", message: expect.stringContaining("no build for Python 3.15") };
  await expect(environment.install("model", job())).rejects.toMatchObject(failure);
  expect([environment.state("analysis"), environment.state("model")]).toEqual(["ready", "missing"]);
});

test("cancelling ends what the installer started, too", async () => {
  const abort = new AbortController();
  let helper = 0;
  const onLine = (line: string) => {
    helper = Number(line);
    if (helper) abort.abort();
  };
  const installer = program("installer", "/bin/sleep 600 >/dev/null 2>&1 &\necho $!\nwait");
  await expect(run(installer, [], { ...job(), cwd: home, signal: abort.signal, onLine })).rejects.toThrow(/aborted/);
  const status = `/proc/${helper}/status`;
  await expect.poll(() => !existsSync(status) || readFileSync(status, "utf8").includes("zombie")).toBe(true);
});
