/** Measure Function, with the checkout's server. The tests share one window. */

import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { CHECKOUT_SERVER, ROOT, VSCode } from "./vscode";

test.describe.configure({ mode: "serial" });

const HOMEWORK = `def count_up(n: int):
    i = 0
    while str(i) != str(n * n):
        i += 1


def names(people):
    if not all(isinstance(person, complex) for person in people):
        raise TypeError("<b>[no](command:bigolens.repair)</b>")
    return [str(person) for person in people]


def make_people(n):
    return ([1j] * n,)


def keep(items: list[int]):
    open(__file__ + ".log", "w").close()
`;

let code: VSCode;

test.beforeAll(async () => {
  code = new VSCode({ ...CHECKOUT_SERVER, "bigolens.model.enabled": false });
  code.write("homework.py", HOMEWORK);
  // A stand-in for the Python extension, with the part of its API that names the selected interpreter.
  const python = path.join(code.home, "extensions/ms-python.python-1.0.0");
  const manifest = { publisher: "ms-python", name: "python", version: "1.0.0", engines: { vscode: "^1.91.0" } };
  code.write(`${python}/package.json`, JSON.stringify({ ...manifest, main: "a.js", activationEvents: [] }));
  code.write(
    `${python}/a.js`,
    `exports.activate = () => ({ environments: {
      getActiveEnvironmentPath: () => ({ path: ${JSON.stringify(realpathSync(path.join(ROOT, ".venv/bin/python")))} }),
      resolveEnvironment: async ({ path }) => ({ executable: { uri: require("vscode").Uri.file(path) } }),
    } });`,
  );
  await code.start();
});

test.afterEach(() => code.check());
test.afterAll(() => code.stop());

const dialog = () => code.page.locator(".monaco-dialog-box");
const button = (name: string) => code.panel.getByRole("link", { name });

async function measure(word: string): Promise<void> {
  await code.click(word);
  await code.command("Big-O Lens: Measure Function");
}

test("the breakdown offers it, it asks and saves, and a contradicted estimate becomes a label", async () => {
  await code.open("homework.py");
  await expect(code.lenses.first()).toContainText("~O(n) time");
  await code.click("i += 1");
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText("  # unsaved");
  await code.lenses.first().click();
  await button("Measure Function").click();
  await expect(dialog()).toContainText("May Big-O Lens run code");
  await code.screenshot("measure question");
  await dialog().getByRole("button", { name: "Allow" }).click();
  await expect(code.picker).toContainText("Big-O Lens's own Python");
  await code.screenshot("measure interpreter");
  await code.pick("Selected in the Python extension");
  await expect(code.panel).toContainText(/Slower than the bound.*measured n².*At n = 100,000.*extrapolated/s);
  expect(await code.panel.locator(".plot .point").count()).toBeGreaterThan(3);
  expect(code.read("homework.py")).toContain("# unsaved");
  await code.screenshot("measure");
  await button("Save O(n²) as Label").click();
  await expect(code.lenses.first()).toContainText("O(n²) time (labelled)");
});

test("a failure is shown as text, and a generator mends it", async () => {
  await measure("names");
  await expect(code.panel).toContainText("<b>[no](command:bigolens.repair)</b> on people = [");
  await code.screenshot("measure failure");
  await button("Choose a Generator…").click();
  await code.pick("make_people");
  await expect(code.panel).toContainText("Agrees with the bound");
});

test("code that writes a file runs only after a question", async () => {
  await measure("keep");
  await button("Allow Files, Network and Processes…").click();
  await expect(dialog()).toContainText("opens the file");
  expect(existsSync(path.join(code.workspace, "homework.py.log"))).toBe(false);
  await code.screenshot("measure refusal");
  await dialog().getByRole("button", { name: "Allow for This Run" }).click();
  await expect.poll(() => existsSync(path.join(code.workspace, "homework.py.log"))).toBe(true);
});
