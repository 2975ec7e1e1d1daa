/** Finds the Python from which the environment is made. */

import { readdirSync } from "node:fs";
import path from "node:path";
import { type Invocation, run } from "./programs";

/** The minor versions of Python 3 for which every pinned package has wheels, newest first. */
export const WITH_WHEELS = [14, 13, 12, 11];
const OLDEST = Math.min(...WITH_WHEELS);
const NEWEST = Math.max(...WITH_WHEELS);
export const VERSIONS = `3.${OLDEST} to 3.${NEWEST}`;
export const REQUEST_FOR_UV = `cpython>=3.${OLDEST},<3.${NEWEST + 1}`;

const PROBE = [
  "import json, os, platform, sys, sysconfig",
  "machine = sysconfig.get_platform() if os.name == 'nt' else platform.machine()",
  "is_usual = sys.implementation.name == 'cpython' and not sysconfig.get_config_var('Py_GIL_DISABLED')",
  "print(json.dumps([sys.executable, sys.version_info[1], machine, is_usual]))",
].join("; ");
const MACHINES: Record<string, RegExp> = { x64: /amd64|x86_64/, arm64: /arm64|aarch64/ };

export interface Python {
  path: string;
  name: string;
  /** One without may still run the analysis, but not PyTorch. */
  hasWheels: boolean;
}

/** Nothing if it does not run, or is too old. */
export async function inspect([program = "", ...args]: string[], invocation: Invocation): Promise<Python | undefined> {
  try {
    const lines = await run(program, [...args, "-I", "-c", PROBE], invocation);
    const [path, minor, machine, isUsual] = JSON.parse(lines.findLast((line) => line.startsWith("[")) ?? "");
    const hasWheels = isUsual && minor <= NEWEST && (MACHINES[process.arch]?.test(machine) ?? true);
    const name = `Python 3.${minor} (${isUsual ? machine : "free-threaded or not CPython"})`;
    return minor < OLDEST ? undefined : { path, name, hasWheels };
  } catch {
    invocation.signal.throwIfAborted();
    return undefined;
  }
}

/** The first on PATH that has wheels, or failing that the first that is recent. */
export async function findPython(invocation: Invocation): Promise<Python | undefined> {
  let recent: Python | undefined;
  for (const command of candidates(invocation.env.PATH ?? "", process.platform)) {
    const python = await inspect(command, invocation);
    if (python?.hasWheels) return python;
    recent ??= python;
  }
  return recent;
}

/** It lists the folders: the Microsoft Store's Python is an alias on which `stat` fails, so `which` misses it. */
export function candidates(PATH: string, platform: NodeJS.Platform): string[][] {
  const folders = PATH.split(path.delimiter).map((folder) => ({ folder, names: namesIn(folder) }));
  const named = (name: string) => {
    const file = platform === "win32" ? `${name}.exe` : name;
    return folders.filter(({ names }) => names.includes(file)).map(({ folder }) => path.join(folder, file));
  };
  const names = ["python3", ...WITH_WHEELS.map((minor) => `python3.${minor}`), "python", "py"];
  // Windows' launcher also knows the Pythons that are not on PATH.
  const launched = named("py").flatMap((launcher) => WITH_WHEELS.map((minor) => [launcher, `-3.${minor}`]));
  return [...names.flatMap(named).map((program) => [program]), ...launched];
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
