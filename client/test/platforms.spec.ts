/** Systems that the tests cannot run on: the pinned packages are resolved for them, and their folders are stand-ins. */

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@playwright/test";
import which from "which";
import { locate } from "../src/setup/location";
import { candidates, WITH_WHEELS } from "../src/setup/python";
import { choose, type Machine } from "../src/setup/torch";
import { discard, ROOT } from "./vscode";

const LINUX: Machine = { platform: "linux", arch: "x64", release: "6.8", hasMusl: false, nvidiaSmi: null };
const SYSTEMS: [target: string, machine: Partial<Machine>, macOS?: string][] = [
  ["x86_64-manylinux_2_28", {}],
  ["aarch64-manylinux_2_28", { arch: "arm64" }],
  ["x86_64-unknown-linux-musl", { hasMusl: true }],
  ["x86_64-pc-windows-msvc", { platform: "win32" }],
  ["aarch64-pc-windows-msvc", { platform: "win32", arch: "arm64" }],
  ["aarch64-apple-darwin", { platform: "darwin", arch: "arm64", release: "23.0.0" }, "14.0"],
  ["aarch64-apple-darwin", { platform: "darwin", arch: "arm64", release: "22.6.0" }, "13.0"],
  ["x86_64-apple-darwin", { platform: "darwin", release: "24.0.0" }, "15.0"],
];
/** The longest in the Windows wheel of PyTorch 2.13.0, with the `+cu130` of a CUDA build. */
const LONGEST_PATH = 167 + 6;

let home: string;

test.beforeEach(() => {
  home = mkdtempSync(path.join(tmpdir(), "bigolens-"));
});

test.afterEach(() => discard(home));

/** The megabytes that the stage downloads from the package index, or nothing if a package has no wheel. */
async function resolved(stage: string, target: string, minor: number, macOS = "14.0"): Promise<number | undefined> {
  const where = ["--python-platform", target, "--python-version", `3.${minor}`, "--no-python-downloads"];
  const what = [`${stage}.txt`, "--constraint", "constraints.txt", "--only-binary", ":all:", "--format", "pylock.toml"];
  const options = { cwd: `${ROOT}/dist/server`, env: { ...process.env, MACOSX_DEPLOYMENT_TARGET: macOS } };
  try {
    const { stdout } = await promisify(execFile)(
      `${ROOT}/.venv/bin/uv`,
      ["pip", "compile", ...what, ...where],
      options,
    );
    const sizes = stdout.split("[[packages]]").map((entry) => Number(/\.whl".*? size = (\d+)/.exec(entry)?.[1] ?? 0));
    return sizes.reduce((sum, size) => sum + size) / 1e6;
  } catch (error) {
    expect(String(error)).toContain("No solution found");
    return undefined;
  }
}

test("every system gets the analysis, and PyTorch as announced", async () => {
  const newest = Math.max(...WITH_WHEELS);
  const check = async ([target, machine, macOS]: (typeof SYSTEMS)[number]) => {
    const system = `${target} ${macOS ?? ""}`;
    const announced = choose({ ...LINUX, ...machine }, true)?.onIndex.megabytes;
    expect(await resolved("analysis", target, newest, macOS), system).toBeLessThan(4);
    const megabytes = await resolved("model", target, newest, macOS);
    if (announced) expect(Math.abs((megabytes ?? 0) / announced - 1), system).toBeLessThan(0.15);
    else expect(megabytes, system).toBeUndefined();
  };
  await Promise.all(SYSTEMS.map(check));
  expect(await resolved("model", "x86_64-manylinux_2_28", newest + 1), "the next Python").toBeUndefined();
});

test("on Windows, PyTorch's longest path stays under the limit", () => {
  const user = "C:/Users/a-rather-long-name.COMPANY-DOMAIN";
  const storageOf = (editor: string) => `${user}/AppData/Roaming/${editor}/User/globalStorage/bigolens.big-o-lens`;
  const [stable, insiders] = ["Code", "Code - Insiders"].map((editor) => locate(storageOf(editor), "win32", user));
  expect(`${insiders}/Lib/site-packages/`.length + LONGEST_PATH).toBeLessThan(260);
  expect(stable).not.toBe(insiders);
});

test("on Windows, an environment stays in the storage only if PyTorch got into it", () => {
  const about = `${home}/environment/Lib/site-packages/torch-2.13.0.dist-info`;
  mkdirSync(about, { recursive: true });
  expect(locate(home, "win32", "/user")).toContain("/user/.bigolens/");
  writeFileSync(`${about}/RECORD`, "");
  expect(locate(home, "win32", "/user")).toBe(`${home}/environment`);
});

test("the Microsoft Store's Python is found, though `stat` fails on it", () => {
  symlinkSync(`${home}/unreadable`, `${home}/python3.exe`);
  expect(which.sync("python3.exe", { path: home, nothrow: true })).toBeNull();
  expect(candidates([`${home}/gone`, home].join(path.delimiter), "win32")).toEqual([[`${home}/python3.exe`]]);
});
