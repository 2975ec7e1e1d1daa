/** Finds and runs programs so that the open workspace has no say in what runs. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

const IS_WINDOWS = process.platform === "win32";
const PYTHON_SELECTORS = /^(PYTHON(PATH|HOME|STARTUP|USERBASE)|VIRTUAL_ENV|CONDA_PREFIX|UV_PYTHON)$/i;

function contains(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

/** The environment without what an activated project leaves in it: its programs on PATH and its import paths. */
export function isolate(variables: NodeJS.ProcessEnv, workspaceFolders: string[]): NodeJS.ProcessEnv {
  // An opened home folder is no project: the user's own Python and uv live in it.
  const projects = workspaceFolders.filter((folder) => !contains(folder, homedir()));
  const isOutside = (entry: string) => path.isAbsolute(entry) && !projects.some((folder) => contains(folder, entry));
  const isolated: NodeJS.ProcessEnv = { PYTHONSAFEPATH: "1" };
  for (const [name, value = ""] of Object.entries(variables)) {
    if (name.toUpperCase() === "PATH") {
      isolated.PATH = value.split(path.delimiter).filter(isOutside).join(path.delimiter);
    } else if (!PYTHON_SELECTORS.test(name)) {
      isolated[name] = value;
    }
  }
  return isolated;
}

export interface Invocation {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onLine(line: string): void;
}

export class ProgramFailed extends Error {
  constructor(readonly output: string) {
    super(output);
  }
}

/** With all that it started: `venv` runs pip, and an environment's Python may be only a launcher. */
function kill({ pid }: ChildProcess): void {
  if (!pid) return;
  if (IS_WINDOWS) {
    const taskkill = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    spawn(taskkill, ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", windowsHide: true });
    return;
  }
  try {
    process.kill(-pid);
  } catch {
    // It has just ended by itself.
  }
}

/** Gives the lines that it printed. Settles only once the program has exited, also when it is aborted. */
export async function run(
  program: string,
  args: string[],
  { cwd, env, signal, onLine }: Invocation,
): Promise<string[]> {
  signal.throwIfAborted();
  onLine(`> ${program} ${args.join(" ")}`);
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
    detached: !IS_WINDOWS,
  });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      lines.push(line);
      onLine(line);
    });
  }
  const stop = () => kill(child);
  signal.addEventListener("abort", stop);
  process.once("exit", stop);
  const [code] = await once(child, "close").finally(() => {
    signal.removeEventListener("abort", stop);
    process.off("exit", stop);
  });
  signal.throwIfAborted();
  if (code !== 0) throw new ProgramFailed(lines.join("\n"));
  return lines;
}
