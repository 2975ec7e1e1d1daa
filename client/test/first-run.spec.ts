/** From the .vsix into an empty profile, in an untrusted workspace that tries to have its own code run. */

import { chmodSync, existsSync, readdirSync, renameSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import which from "which";
import { VSCode } from "./vscode";

test.describe.configure({ mode: "serial" });

const HAS_GPU = which.sync("nvidia-smi", { nothrow: true }) !== null;
const BUILD = HAS_GPU ? "CUDA build, about 3 GB" : "CPU build, about 320 MB";

let code: VSCode;
let marker: string;

test.beforeAll(async () => {
  code = new VSCode();
  marker = path.join(code.home, "workspace-code-ran");
  for (const name of ["bigolens", "pygls", "torch", "venv", "pip"]) {
    code.write(`${name}.py`, `open(${JSON.stringify(marker)}, "w")`);
  }
  const program = path.join(code.workspace, "program");
  code.write(program, `#!/bin/sh\ntouch '${marker}'`);
  chmodSync(program, 0o755);
  const settings = {
    "bigolens.serverPath": program,
    "bigolens.pythonPath": program,
    "bigolens.model": { path: code.workspace },
  };
  code.write(".vscode/settings.json", JSON.stringify(settings));
  // Here uv serves only to reach PyTorch's own index. Without that, the set-up falls back to pip's.
  await code.start({ restricted: true, variables: { PYTHONPATH: code.workspace, UV_OFFLINE: "1" } });
});

test.afterEach(() => code.check());
test.afterAll(() => code.stop());

test("set-up is offered, and bounds appear before PyTorch is in", async () => {
  await expect(code.page.locator(".statusbar")).toContainText("Restricted Mode");
  await code.open("Routes.java");
  await expect(code.status).toContainText("set up");
  await code.screenshot("offer");
  await expect(code.notification("needs a Python environment")).toContainText(`PyTorch (${BUILD})`);
  const started = Date.now();
  await code.notification("needs a Python environment").getByRole("button", { name: "Set Up" }).click();
  await expect(code.lenses.first()).toContainText("O(V + E) time", { timeout: 100_000 });
  console.log(`From "Set Up" to the first lens: ${Math.round((Date.now() - started) / 1000)} s`);
  await expect(code.status).toContainText("installing PyTorch");
  await code.screenshot("installing");
});

test("PyTorch can be cancelled and retried, and the model joins without a restart", async () => {
  test.setTimeout(900_000);
  await code.notification("Installing PyTorch").getByRole("button", { name: "Cancel" }).click();
  await expect(code.status).toContainText("analysis only");
  await expect(code.lenses.first()).toContainText("O(V + E) time");
  await code.notification("was cancelled").getByRole("button", { name: "Retry" }).click();
  if (!HAS_GPU) {
    const question = code.notification("CUDA build, about 3 GB");
    await question.getByRole("button", { name: "Download That" }).click({ timeout: 100_000 });
  }
  await expect(code.status).toContainText(/shipped model · (CPU|CUDA)/, { timeout: 850_000 });
});

test("the status item opens the log", async () => {
  await code.status.click();
  await expect(code.page.locator(".output-view")).toContainText("[info]");
  // While the item has the focus, its tooltip covers the notifications.
  await code.click("class Routes");
});

test("a damaged environment is reported and repaired", async () => {
  code.configure({ "bigolens.model.enabled": false });
  await expect(code.status).toContainText("analysis only");
  renameSync(path.join(code.storage, "environment/lib"), path.join(code.home, "lost"));
  await code.command("Big-O Lens: Restart Server");
  await expect(code.status).toContainText("stopped");
  await expect(code.lenses).toHaveCount(0);
  await code.screenshot("damaged");
  await code.notification("could not be kept running").getByRole("button", { name: "Repair" }).click();
  await expect(code.lenses.first()).toContainText("O(V + E) time", { timeout: 100_000 });
});

test("Measure Function is off", async () => {
  await code.click("stopsFrom");
  await code.command("Big-O Lens: Measure Function");
  await expect(code.notification("off in Restricted Mode")).toBeVisible();
});

test("a system without PyTorch is told so, and offered no repair", async () => {
  const [installed] = readdirSync(`${code.home}/extensions`).filter((name) => name.startsWith("bigolens."));
  const script = `${code.home}/extensions/${installed}/dist/extension.js`;
  code.write(script, `Object.defineProperty(process, "arch", { value: "riscv64" });${code.read(script)}`);
  code.configure({ "bigolens.model.enabled": true });
  await code.page.reload();
  await code.open("Routes.java");
  await expect(code.lenses.first()).toContainText("O(V + E) time");
  await expect(code.status).toContainText("analysis only");
  await code.status.hover();
  const tooltip = code.page.locator(".monaco-hover", { hasText: /no\sbuild\sfor\sthis\ssystem/ });
  await expect(tooltip).toContainText("Restart");
  await expect(tooltip).not.toContainText("Repair");
  await code.command("Big-O Lens: Retrain Model");
  await expect(code.notification("Retraining needs the model")).toContainText("no build for this system");
  await expect(code.page.getByRole("button", { name: /^(Set Up|Repair)$/ })).toHaveCount(0);
});

test("nothing in the workspace ran", () => {
  expect(existsSync(marker)).toBe(false);
});
