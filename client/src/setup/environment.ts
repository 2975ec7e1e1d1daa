/** The extension's own Python environment, installed in two stages from the files in the .vsix. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import which from "which";
import { DISK_FULL, explained, SetUpFailed } from "./failures";
import { inStorage, locate, torchIn } from "./location";
import { type Invocation, ProgramFailed, run } from "./programs";
import { findPython, inspect, type Python, REQUEST_FOR_UV, VERSIONS } from "./python";
import { choose, described, type Machine } from "./torch";

/** `analysis` is the server and its light packages; `model` is PyTorch and what goes with it. */
export type Stage = "analysis" | "model";
export type StageState = "ready" | "missing" | "outdated" | "interrupted" | "unsupported";

export interface Job extends Omit<Invocation, "cwd"> {
  /** The interpreter that the user named, or empty. */
  basePython: string;
  wantsGpu: boolean;
  /** The user has agreed to whichever PyTorch the configured index has. */
  acceptsAnyBuild: boolean;
}

interface Manifest {
  wheel: string;
  /** The pinned version. */
  torch: string;
  digests: Record<Stage, string>;
}

type Installer = (...args: string[]) => Promise<unknown>;

const PINNED = ["--only-binary", ":all:", "--constraint", "constraints.txt"];
const IMPORT_CHECKS: Record<Stage, string> = {
  analysis: "import bigolens.lsp.server",
  model: "import torch, transformers",
};
const STARTED = "started";
const DISCARDED = "discarded-";

const NO_PYTHON = `No Python was found. Install Python ${VERSIONS} or uv, or name one in the setting bigolens.pythonPath, then retry.`;

export class Environment {
  readonly python: string;
  private readonly folder: string;
  private readonly parent: string;
  private readonly manifest: Manifest;

  constructor(
    private readonly storage: string,
    private readonly bundle: string,
    private readonly machine: Machine,
  ) {
    this.folder = locate(storage, process.platform, homedir());
    this.parent = path.dirname(this.folder);
    this.python = path.join(this.folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
    this.manifest = JSON.parse(readFileSync(path.join(bundle, "manifest.json"), "utf8"));
  }

  state(stage: Stage): StageState {
    const stamp = existsSync(this.stamp(stage)) ? readFileSync(this.stamp(stage), "utf8") : undefined;
    if (stage === "model" && (stamp ?? STARTED) === STARTED && !choose(this.machine, false)) return "unsupported";
    if (stamp === undefined) return stage === "analysis" && existsSync(this.folder) ? "interrupted" : "missing";
    if (stamp === STARTED || !existsSync(this.python)) return "interrupted";
    return stamp === this.manifest.digests[stage] ? "ready" : "outdated";
  }

  /** The PyTorch that installing the model would download, in words; nothing if there is none to download. */
  download(wantsGpu: boolean): string | undefined {
    const isWhole = (stage: Stage) => ["ready", "outdated"].includes(this.state(stage));
    const isKept = isWhole("analysis") && isWhole("model") && torchIn(this.folder) === this.manifest.torch;
    const choice = isKept ? undefined : choose(this.machine, wantsGpu);
    return choice && described(choice.wanted);
  }

  /** Brings a stage up to date; `afresh` first discards the environment. An error's message says what to do. */
  async install(stage: Stage, job: Job, afresh = false): Promise<void> {
    const release = await this.waitForOtherWindows(job);
    try {
      const state = this.state(stage);
      if (state === "unsupported" || (state === "ready" && !afresh)) return;
      const invocation = { ...job, cwd: this.bundle };
      const uv = await which("uv", { path: job.env.PATH, nothrow: true });
      if (stage === "analysis" && (afresh || state !== "outdated")) await this.create(uv, job.basePython, invocation);
      if (stage === "model") await this.requireWheels(invocation);

      const install = this.installer(uv, invocation);
      await writeFile(this.stamp(stage), STARTED);
      if (stage === "model") await this.preferBuild(install, job, invocation);
      await install(...PINNED, "--requirement", `${stage}.txt`);
      if (stage === "analysis") await install("--no-deps", "--force-reinstall", `./${this.manifest.wheel}`);
      await run(this.python, ["-I", "-c", IMPORT_CHECKS[stage]], invocation);
      await writeFile(this.stamp(stage), this.manifest.digests[stage]);
    } catch (error) {
      // A question is no interruption, and is not put again unasked.
      if (error instanceof SetUpFailed && error.remedy === "consent") await this.abandon(stage);
      throw error instanceof ProgramFailed ? explained(error) : error;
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
    const discarded = [...new Set([this.storage, this.parent])]
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)))
      .filter((each) => path.basename(each).startsWith(DISCARDED));
    const isReplaced = this.folder !== inStorage(this.storage) && this.state("analysis") === "ready";
    if (isReplaced && !torchIn(inStorage(this.storage))) discarded.push(inStorage(this.storage));
    await Promise.allSettled(discarded.map((each) => rm(each, { recursive: true })));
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
    const python = basePython ? await namedPython(basePython, invocation) : await findPython(invocation);
    if (!python && !uv) throw new SetUpFailed(NO_PYTHON);
    // Deleting PyTorch's many files can take minutes, so the old environment is only moved aside.
    await mkdir(this.parent, { recursive: true });
    if (existsSync(this.folder)) await rename(this.folder, path.join(this.parent, DISCARDED + Date.now()));
    void this.sweep();
    // Its seed is pip, so the environment outlives uv.
    const byUv = (uv: string, python: string) =>
      run(uv, ["venv", "--no-project", "--seed", "--python", python, this.folder], invocation);
    if (uv && !basePython && !python?.hasWheels) {
      try {
        await byUv(uv, REQUEST_FOR_UV); // It can download one.
        return;
      } catch (error) {
        if (!python || !(error instanceof ProgramFailed)) throw error;
        await rm(this.folder, { recursive: true, force: true });
      }
    }
    if (python) await (uv ? byUv(uv, python.path) : run(python.path, ["-I", "-m", "venv", this.folder], invocation));
  }

  private async requireWheels(invocation: Invocation): Promise<void> {
    const python = await inspect([this.python], invocation);
    if (python?.hasWheels) return;
    const advice = `Install a 64-bit Python ${VERSIONS} or uv, or name one in bigolens.pythonPath, then repair.`;
    const problem = python ? `PyTorch has no build for ${python.name}. ${advice}` : "The environment is damaged.";
    throw new SetUpFailed(problem, "repair");
  }

  /** Takes PyTorch alone from its own index, so that all else comes from the index that the user has configured. */
  private async preferBuild(install: Installer, job: Job, invocation: Invocation): Promise<void> {
    const choice = choose(this.machine, job.wantsGpu);
    if (!choice || job.acceptsAnyBuild || torchIn(this.folder) === this.manifest.torch) return;
    const { wanted, onIndex } = choice;
    if (wanted.kind === "CPU" && onIndex.kind === "CPU") return;
    // Without a working NVIDIA driver, `auto` would take the build for another maker's GPU, which the model cannot use.
    const backend = wanted.kind === "CUDA" && (await this.hasDriver(invocation)) ? "auto" : "cpu";
    await install(...PINNED, "uv"); // The user's own may be too old to know today's builds.
    try {
      const options = ["--python", this.python, `--torch-backend=${backend}`, "--no-deps", ...PINNED];
      await run(this.python, ["-I", "-m", "uv", "pip", "install", ...options, "torch"], invocation);
    } catch (error) {
      if (!(error instanceof ProgramFailed) || DISK_FULL.test(error.output)) throw error;
      const fallback = `PyTorch's own index did not give the ${wanted.kind} build. Your package index usually has the ${described(onIndex)}.`;
      job.onLine(fallback);
      if (onIndex.megabytes > wanted.megabytes) throw new SetUpFailed(fallback, "consent");
    }
  }

  private hasDriver(invocation: Invocation): Promise<boolean> {
    return run(this.machine.nvidiaSmi ?? "", ["--list-gpus"], invocation).then(
      () => true,
      () => false,
    );
  }

  private installer(uv: string | null, invocation: Invocation): Installer {
    return (...args) =>
      uv
        ? run(uv, ["pip", "install", "--python", this.python, ...args], invocation)
        : run(this.python, ["-I", "-m", "pip", "install", "--no-compile", "--progress-bar=off", ...args], invocation);
  }
}

async function namedPython(named: string, invocation: Invocation): Promise<Python> {
  const python = path.isAbsolute(named) && (await inspect([named], invocation));
  if (python) return python;
  throw new SetUpFailed("The setting bigolens.pythonPath must be the absolute path of Python 3.11 or newer.");
}
