/** Labelling and retraining, in the second folder of a multi-root workspace. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { CHECKOUT_SERVER, VSCode } from "./vscode";

test.describe.configure({ mode: "serial" });

const LABELS = "../course/bigolens-labels.jsonl";
const COURSE = readFileSync(path.join(__dirname, "course.py"), "utf8");
let code: VSCode;

test.beforeAll(async () => {
  code = new VSCode({ ...CHECKOUT_SERVER, "editor.fontSize": 8, "editor.lineHeight": 10 });
  code.write("../course/course.py", COURSE);
  code.write("elsewhere.py", COURSE.slice(COURSE.indexOf("def unseen")));
  const workspaceFile = path.join(code.home, "both.code-workspace");
  code.write(workspaceFile, JSON.stringify({ folders: [{ path: code.workspace }, { path: "course" }] }));
  await code.start({ workspaceFile });
  await code.open("course.py");
  await expect(code.lenses).toHaveCount(6);
});

test.afterEach(() => code.check());
test.afterAll(() => code.stop());

async function label(name: string, typed: string): Promise<void> {
  await code.click(name, `def ${name}`);
  await code.command("Big-O Lens: Label Algorithm");
  await expect(code.picker).toContainText(`Label ${name}`);
  await code.page.keyboard.type(`${typed}\n`);
}

async function onCourse(command: string): Promise<void> {
  await code.command("Notifications: Clear All Notifications");
  await code.command(`Big-O Lens: ${command}`);
  await expect(code.picker.getByPlaceholder("workspace folder")).toBeVisible();
  await code.pick("course");
}

test("a typed name is saved on Enter, in its own folder, and nothing is saved without one", async () => {
  await label("first", "");
  await expect(code.picker).toContainText("type a name or tick one");
  await code.page.keyboard.type("Dijk");
  await expect(code.picker).toContainText("Enter saves dijkstra");
  await code.screenshot("label");
  expect(code.read(LABELS)).toBe("");
  await code.page.keyboard.press("Enter");
  await expect(code.lenses.first()).toContainText("dijkstra (labelled)");
  await label("first", "no algorithm");
  await expect(code.lenses.first()).not.toContainText("dijkstra");
  await label("first", "Maxrun");
  await expect(code.lenses.first()).toContainText("maxrun (labelled)");
  expect(JSON.parse(code.read(LABELS))).toMatchObject({ version: 1, function: "first" });
  expect(code.read("bigolens-labels.jsonl")).toBe("");
});

test("a correction stands beside a derived bound until it is removed", async () => {
  await code.click("second", "def second");
  await code.command("Big-O Lens: Correct This Estimate");
  await expect(code.picker).toContainText("shown now");
  await code.screenshot("correct");
  await code.page.keyboard.type("O(n^2)\n");
  await expect(code.lenses.nth(1)).toContainText(/O\(n\)\stime.*O\(n²\)/);
  await code.command("Big-O Lens: Remove Label");
  await expect(code.lenses.nth(1)).not.toContainText("O(n²)");
});

test("after an edit a label is out of date, and can be kept or removed", async () => {
  const lens = (text: string) => code.lenses.filter({ hasText: text });
  const append = async (line: string, text: string) => {
    await code.line(line).click();
    await code.page.keyboard.press("End");
    await code.page.keyboard.type(text);
    await expect(lens("maxrun (label out of date)")).toBeVisible();
  };
  await label("third", "maxrun");
  await expect(code.lenses.nth(2)).toContainText("maxrun (labelled)");
  await append("return record", " + 0");
  await code.screenshot("out of date");
  await lens("Keep label").click();
  await expect(code.lenses.nth(2)).toContainText("maxrun (labelled)");
  expect(code.read(LABELS)).toContain("return record + 0");

  await append("return record", " * 1");
  await onCourse("Review Labels");
  await expect(code.picker).toContainText("Edited since labelled");
  await code.screenshot("review");
  await code.pick("third");
  await expect(code.picker).toContainText("Keep label");
  await code.pick("Remove label");
  await expect(code.lenses).toHaveCount(6);
  expect(code.read(LABELS)).not.toContain("third");
  await expect(code.picker).toContainText("Up to date");
  await code.command("File: Revert File");
});

test("retraining says how many labels it lacks", async () => {
  await onCourse("Retrain Model");
  await expect(code.notification(/at least \d+ labels/)).toBeVisible({ timeout: 100_000 });
});

test("retraining can be cancelled", async () => {
  for (const name of ["second", "third", "fourth", "fifth"]) {
    await label(name, "maxrun");
    await expect.poll(() => code.read(LABELS)).toContain(`"${name}"`);
  }
  await onCourse("Retrain Model");
  await expect(code.status).toContainText("retraining");
  await code
    .notification(/retrain/i)
    .getByRole("button", { name: "Cancel" })
    .click();
  await expect(code.status).toContainText("shipped model");
});

test("the retrained model finds the algorithm in a function without a label, in that folder only", async () => {
  test.setTimeout(300_000);
  await expect(code.lenses.last()).not.toContainText("maxrun");
  await onCourse("Retrain Model");
  await expect(code.notification(/Learned to name maxrun.*No bound changes/)).toBeVisible({ timeout: 240_000 });
  await code.screenshot("retrained");
  await expect(code.lenses.last()).toContainText("maxrun");
  await expect(code.status).toContainText("retrained model");

  await code.open("elsewhere.py");
  await expect(code.status).toContainText("shipped model");
  await expect(code.lenses).toHaveText([/^O\(n\)\stime(?!.*maxrun)/]);
});

test("a reset brings the shipped model back and keeps the labels", async () => {
  await code.open("course.py");
  await expect(code.lenses.last()).toContainText("maxrun");
  await onCourse("Reset Model");
  await expect(code.lenses.last()).not.toContainText("maxrun");
  await expect(code.lenses.first()).toContainText("maxrun (labelled)");
});
