/** Which build of PyTorch suits a machine, and how much there is to download. */

import { release } from "node:os";
import { familySync, MUSL } from "detect-libc";
import which from "which";

export interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  /** Of the kernel. */
  release: string;
  hasMusl: boolean;
  /** The program that comes with NVIDIA's driver. */
  nvidiaSmi: string | null;
}

export interface Build {
  kind: "CPU" | "CUDA";
  /** With the model's other packages. */
  megabytes: number;
}

export interface Choice {
  wanted: Build;
  /** What the configured package index has, if it mirrors PyPI. */
  onIndex: Build;
}

const CUDA: Build = { kind: "CUDA", megabytes: 3000 };
const LINUX = { cpu: 320, onIndex: CUDA };
const PLATFORMS: Record<string, { cpu: number; onIndex?: Build }> = {
  "linux-x64": LINUX,
  "linux-arm64": LINUX,
  "win32-x64": { cpu: 220 },
  "darwin-arm64": { cpu: 200 },
};
const KERNEL_OF_MACOS_14 = 23;

export function thisMachine(variables: NodeJS.ProcessEnv): Machine {
  const { platform, arch } = process;
  const nvidiaSmi = which.sync("nvidia-smi", { path: variables.PATH, nothrow: true });
  return { platform, arch, release: release(), hasMusl: familySync() === MUSL, nvidiaSmi };
}

/** Nothing where PyTorch has no build. */
export function choose(machine: Machine, wantsGpu: boolean): Choice | undefined {
  const sizes = PLATFORMS[`${machine.platform}-${machine.arch}`];
  const isOldMac = machine.platform === "darwin" && Number.parseInt(machine.release, 10) < KERNEL_OF_MACOS_14;
  if (!sizes || machine.hasMusl || isOldMac) return undefined;
  const cpu: Build = { kind: "CPU", megabytes: sizes.cpu };
  return { wanted: wantsGpu && machine.nvidiaSmi ? CUDA : cpu, onIndex: sizes.onIndex ?? cpu };
}

export function described({ kind, megabytes }: Build): string {
  return `${kind} build, about ${megabytes < 1000 ? `${megabytes} MB` : `${megabytes / 1000} GB`}`;
}
