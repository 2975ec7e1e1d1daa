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

async function label(name: string, choice: string): Promise<void> {
  await code.click(name, `def ${name}`);
  await code.command("Big-O Lens: Label Algorithm");
  await expect(code.picker).toContainText("New name");
  await code.pick(choice);
  await code.picker.getByRole("button", { name: "OK" }).click();
}

async function onCourse(command: string): Promise<void> {
  await code.command("Notifications: Clear All Notifications");
  await code.command(`Big-O Lens: ${command}`);
  await expect(code.picker.getByPlaceholder("workspace folder")).toBeVisible();
  await code.pick("course");
}

test("a label with a new name shows at once and is saved in its own folder", async () => {
  await label("first", "New name");
  await expect(code.picker).toContainText("The new algorithm's name");
  await code.page.keyboard.type("Kadane\n");
  await expect(code.lenses.first()).toContainText("kadane (labelled)");
  expect(JSON.parse(code.read(LABELS))).toMatchObject({ version: 1, function: "first" });
  expect(code.read("bigolens-labels.jsonl")).toBe("");
});

test("a correction stands beside a derived bound until it is removed", async () => {
  await code.click("second", "def second");
  await code.command("Big-O Lens: Correct This Estimate");
  await expect(code.picker).toContainText("shown now");
  await code.screenshot("correct");
  await code.pick("quadratic");
  await expect(code.lenses.nth(1)).toContainText(/O\(n\)\stime.*O\(n²\)/);
  await code.command("Big-O Lens: Remove Label");
  await expect(code.lenses.nth(1)).not.toContainText("O(n²)");
});

test("retraining says how many labels it lacks", async () => {
  await onCourse("Retrain Model");
  await expect(code.notification(/at least \d+ labels/)).toBeVisible({ timeout: 100_000 });
});

test("retraining can be cancelled", async () => {
  for (const name of ["second", "third", "fourth", "fifth"]) {
    await label(name, "kadane");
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
  await expect(code.lenses.last()).not.toContainText("kadane");
  await onCourse("Retrain Model");
  await expect(code.notification(/held-back labels.*built-in set/)).toBeVisible({ timeout: 240_000 });
  await code.screenshot("retrained");
  await expect(code.lenses.last()).toContainText("kadane");
  await expect(code.status).toContainText("retrained model");

  await code.open("elsewhere.py");
  await expect(code.status).toContainText("shipped model");
  await expect(code.lenses).toHaveText([/^O\(n\)\stime(?!.*kadane)/]);
});

test("a reset brings the shipped model back and keeps the labels", async () => {
  await code.open("course.py");
  await expect(code.lenses.last()).toContainText("kadane");
  await onCourse("Reset Model");
  await expect(code.lenses.last()).not.toContainText("kadane");
  await expect(code.lenses.first()).toContainText("kadane (labelled)");
});
