/** The extension's own Python environment, installed in two stages from the files in the .vsix. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import which from "which";
import { type Invocation, ProgramFailed, run } from "./programs";

/** `analysis` is the server and its light packages; `model` is PyTorch and what goes with it. */
export type Stage = "analysis" | "model";
export type StageState = "ready" | "missing" | "outdated" | "interrupted";

export interface Job extends Omit<Invocation, "cwd"> {
  /** The interpreter that the user named, or empty. */
  basePython: string;
}

interface Manifest {
  wheel: string;
  digests: Record<Stage, string>;
}

const PYTHON_NAMES = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python", "py"];
const IMPORT_CHECKS: Record<Stage, string> = {
  analysis: "import bigolens.lsp.server",
  model: "import torch, transformers",
};
const STARTED = "started";
const DISCARDED = "discarded-";

const NO_PYTHON =
  "Python 3.11 or newer was not found. Install it or uv, or name it in the setting bigolens.pythonPath, then retry.";
const CAUSES: [RegExp, string][] = [
  [/No space left|not enough space/i, "The disk is full. Free some space, then retry."],
  [/ensurepip is not available/, "This Python has no venv module. Install the python3-venv package or uv, then retry."],
  [
    /connection broken|ConnectionError|timed out|Failed to (fetch|download)|error sending request/i,
    "The package index could not be reached. Check your network or proxy, then retry.",
  ],
  [
    /No matching distribution|No solution found/,
    "A package is not published for this Python version or platform. The log names it.",
  ],
];

export class Environment {
  readonly python: string;
  private readonly folder: string;
  private readonly manifest: Manifest;

  constructor(
    private readonly storage: string,
    private readonly bundle: string,
  ) {
    this.folder = path.join(storage, "environment");
    this.python = path.join(this.folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
    this.manifest = JSON.parse(readFileSync(path.join(bundle, "manifest.json"), "utf8"));
  }

  state(stage: Stage): StageState {
    if (!existsSync(this.stamp(stage))) {
      return stage === "analysis" && existsSync(this.folder) ? "interrupted" : "missing";
    }
    const stamp = readFileSync(this.stamp(stage), "utf8");
    if (stamp === STARTED || !existsSync(this.python)) return "interrupted";
    return stamp === this.manifest.digests[stage] ? "ready" : "outdated";
  }

  /** Brings a stage up to date; `afresh` first discards the environment. An error's message says what to do. */
  async install(stage: Stage, job: Job, afresh = false): Promise<void> {
    const release = await this.waitForOtherWindows(job);
    try {
      const state = this.state(stage);
      if (state === "ready" && !afresh) return;
      const invocation = { ...job, cwd: this.bundle };
      const uv = await which("uv", { path: job.env.PATH, nothrow: true });
      if (stage === "analysis" && (afresh || state !== "outdated")) await this.create(uv, job.basePython, invocation);

      await writeFile(this.stamp(stage), STARTED);
      await this.installPackages(stage, uv, invocation);
      await run(this.python, ["-I", "-c", IMPORT_CHECKS[stage]], invocation);
      await writeFile(this.stamp(stage), this.manifest.digests[stage]);
    } catch (error) {
      if (!(error instanceof ProgramFailed)) throw error;
      const cause = CAUSES.find(([pattern]) => pattern.test(error.output))?.[1];
      throw new Error(cause ?? 'The log says why. "Big-O Lens: Repair Installation" starts afresh.');
    } finally {
      await release();
    }
  }

  /** Records that the user stopped a stage, so that it does not count as interrupted. */
  async abandon(stage: Stage): Promise<void> {
    if (this.state(stage) === "interrupted") await rm(this.stamp(stage), { force: true });
  }

  /** Deletes discarded environments. What cannot be deleted now is left for the next time. */
  async sweep(): Promise<void> {
    const discarded = readdirSync(this.storage).filter((name) => name.startsWith(DISCARDED));
    await Promise.allSettled(discarded.map((name) => rm(path.join(this.storage, name), { recursive: true })));
  }

  private stamp(stage: Stage): string {
    return path.join(this.folder, `${stage}.installed`);
  }

  private async waitForOtherWindows({ signal, onLine }: Job): Promise<() => Promise<void>> {
    for (;;) {
      try {
        // A lock lost while the machine slept is no reason to fail an install that is going well.
        const release = await lock(this.storage, { onCompromised: (error) => onLine(error.message) });
        return () => release().catch((error) => onLine(String(error)));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
        onLine("Waiting for another window");
        await sleep(2000, undefined, { signal });
      }
    }
  }

  private async create(uv: string | null, basePython: string, invocation: Invocation): Promise<void> {
    const python = await findPython(basePython, invocation);
    // uv can download a Python of its own. Its seed is pip, so the environment outlives uv.
    const [program, ...args] = uv
      ? [uv, "venv", "--no-project", "--seed", "--python", python ?? ">=3.11"]
      : [python, "-I", "-m", "venv"];
    if (!program) throw new Error(NO_PYTHON);
    // Deleting PyTorch's many files can take minutes, so the old environment is only moved aside.
    if (existsSync(this.folder)) await rename(this.folder, path.join(this.storage, DISCARDED + Date.now()));
    void this.sweep();
    await run(program, [...args, this.folder], invocation);
  }

  private async installPackages(stage: Stage, uv: string | null, invocation: Invocation): Promise<void> {
    const install = (...args: string[]) =>
      uv
        ? run(uv, ["pip", "install", "--python", this.python, ...args], invocation)
        : run(this.python, ["-I", "-m", "pip", "install", "--no-compile", "--progress-bar=off", ...args], invocation);
    await install("--only-binary", ":all:", "--constraint", "constraints.txt", "--requirement", `${stage}.txt`);
    if (stage === "analysis") await install("--no-deps", "--force-reinstall", `./${this.manifest.wheel}`);
  }
}

async function findPython(named: string, invocation: Invocation): Promise<string | undefined> {
  const isRecent = (python: string) =>
    run(python, ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"], invocation).then(
      () => true,
      () => invocation.signal.throwIfAborted(),
    );
  if (named) {
    if (path.isAbsolute(named) && (await isRecent(named))) return named;
    throw new Error("The setting bigolens.pythonPath must be the absolute path of Python 3.11 or newer.");
  }
  for (const name of PYTHON_NAMES) {
    for (const python of (await which(name, { path: invocation.env.PATH, all: true, nothrow: true })) ?? []) {
      if (await isRecent(python)) return python;
    }
  }
  return undefined;
}
