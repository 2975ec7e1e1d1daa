/** Where the environment lies, and what is in it. */

import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";

export function inStorage(storage: string): string {
  return path.join(storage, "environment");
}

/**
 * On Windows it is in the home folder. From the extension's storage, PyTorch's longest paths would pass the limit of
 * 260 characters, and the Microsoft Store's Python would have what it writes there sent elsewhere.
 */
export function locate(storage: string, platform: NodeJS.Platform, home: string): string {
  // One that has PyTorch in it works where it is, and moving it would mean another download.
  if (platform !== "win32" || torchIn(inStorage(storage))) return inStorage(storage);
  // Each editor has its own, since their versions of the extension may differ.
  const editor = createHash("sha256").update(storage.toLowerCase()).digest("hex").slice(0, 6);
  return path.join(home, ".bigolens", editor, "env");
}

/** The version of the PyTorch that is wholly installed, without the `+cpu` that names its build. */
export function torchIn(environment: string): string | undefined {
  const list = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
  const libraries = ["Lib", ...list(path.join(environment, "lib")).map((python) => path.join("lib", python))];
  for (const packages of libraries.map((library) => path.join(environment, library, "site-packages"))) {
    for (const name of list(packages)) {
      const version = /^torch-([^+]+).*\.dist-info$/.exec(name)?.[1];
      if (version && existsSync(path.join(packages, name, "RECORD"))) return version;
    }
  }
  return undefined;
}
