/** Finds and runs programs so that the open workspace has no say in what runs. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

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

/** Settles only once the program has exited, also when it is aborted. */
export async function run(program: string, args: string[], { cwd, env, signal, onLine }: Invocation): Promise<void> {
  signal.throwIfAborted();
  onLine(`> ${program} ${args.join(" ")}`);
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      lines.push(line);
      onLine(line);
    });
  }
  const kill = () => child.kill();
  signal.addEventListener("abort", kill);
  const [code] = await once(child, "close").finally(() => signal.removeEventListener("abort", kill));
  signal.throwIfAborted();
  if (code !== 0) throw new ProgramFailed(lines.join("\n"));
}
