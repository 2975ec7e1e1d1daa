/** Analyse Workspace, with the checkout's server and without the model. The tests share one window. */

import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "@playwright/test";
import { CHECKOUT_SERVER, VSCode } from "./vscode";

const PAIRS = "def pairs(xs):\n    return [(a, b) for a in xs for b in xs]\n";
const CALLER = "from geometry import pairs\n\n\ndef report(points):\n    return pairs(points)\n";
const FINDINGS = ["ways_to_score", "allWords", "Routes.describe", "withoutRepeats", "unpaid"];
const COSTLIEST = ["pairs", "rank_scores", "editDistance"];

let code: VSCode;

const view = () => code.page.locator(".part.sidebar");
const tree = () => view().getByRole("tree", { name: "Hotspots" });
const names = (level = 2) => tree().locator(`[aria-level="${level}"] .label-name`);
const row = (name: string) => tree().getByRole("treeitem", { name: new RegExp(`^${name},`) });
const press = (title: string) => view().getByRole("button", { name: title }).click();

async function expectUsualRows(): Promise<void> {
  await expect(names()).toHaveCount(FINDINGS.length + COSTLIEST.length);
  const shown = await names().allTextContents();
  expect(shown.slice(0, FINDINGS.length).sort()).toEqual([...FINDINGS].sort());
  expect(shown.slice(FINDINGS.length)).toEqual(COSTLIEST);
}

test.beforeAll(async () => {
  code = new VSCode({ ...CHECKOUT_SERVER, "bigolens.model.enabled": false });
  code.write("geometry.py", PAIRS);
  code.write("report.py", CALLER);
  code.write("tests/test_pairs.py", PAIRS.replace("pairs", "test_pairs"));
  await code.start();
});

test.afterEach(() => code.check());

test.afterAll(() => code.stop());

test("a summary, the findings, and then each cost where it arises", async () => {
  await code.page.getByRole("tab", { name: "Big-O Lens" }).click();
  await view().locator(".welcome-view").getByRole("button", { name: "Analyse Workspace" }).click();
  await expect(view()).toContainText("13 functions in 7 files: 5 findings, 3 costly functions. Tests and examples are");
  await expect(names(1)).toHaveText(["Findings", "Costliest functions"]);
  await expectUsualRows();
  await expect(row("unpaid")).toHaveText(/^unpaid\s*repeated lookup · shop.py:19/);
  await row("pairs").hover();
  await expect(code.page.locator(".monaco-hover").visible()).toContainText(/n = len\(xs\).*Also the cost of report/s);
  await row("unpaid").click();
  await expect(code.page.locator(".tab.active")).toContainText("shop.py");
  await expect(code.page.locator(".statusbar")).toContainText("Ln 19,");
  await code.screenshot("hotspots");
});

test("tests on request, a filter, and grouping by file", async () => {
  await press("Show Hotspots in Tests and Examples");
  await expect(row("test_pairs")).toBeVisible();
  await expect(view()).toContainText("1 more in tests and examples");
  await press("Filter Hotspots");
  await code.picker.locator("input[type=text]").fill("PAIRS .py");
  await expect(names()).toHaveText(["pairs", "test_pairs"]);
  await code.page.keyboard.press("Enter");
  await press("Group Hotspots by File");
  await expect(names()).toHaveText(["geometry.py", "test_pairs.py"]);
  await expect(names(3)).toHaveText(["pairs", "test_pairs"]);
  await press("Hide Hotspots in Tests and Examples");
  await expect(names(3)).toHaveText(["pairs"]);
  await press("List Hotspots by Rank");
  await press("Clear the Filter of Hotspots");
  await expectUsualRows();
});

test("a correction takes a function off the list, with its caller", async () => {
  await row("pairs").click();
  await expect(code.lenses.first()).toContainText("time");
  await code.command("Big-O Lens: Correct This Estimate");
  await code.pick("O(1)");
  await expect(view()).toContainText("2 costly functions");
  await expect(row("(pairs|report)")).toHaveCount(0);
  await code.command("Big-O Lens: Remove Label");
  await expectUsualRows();
});

test("the list follows a save, and a file that changes on the disk", async () => {
  await code.click("return");
  await code.page.keyboard.press("End");
  await code.page.keyboard.press("ArrowLeft");
  await code.page.keyboard.insertText(" for c in xs");
  await code.command("File: Save");
  await expect(row("pairs")).toContainText("O(n³)");
  code.write("report.py", CALLER.replace("pairs(points)", "[pairs(points) for _ in points]"));
  await expect(row("report")).toContainText("O(n⁴)");
  rmSync(path.join(code.workspace, "report.py"));
  await expectUsualRows();
});

test("results come in during a refresh, and survive its cancelling and a reload", async () => {
  const filler = Array.from({ length: 300 }, (_, n) => `def sum${n}(xs):\n    return [x + ${n} for x in xs]\n`).join(
    "",
  );
  code.write("added.py", PAIRS.replace("pairs", "early"));
  for (let number = 0; number < 200; number++) code.write(`many/part${number}.py`, filler);
  await expect(row("early")).toBeVisible();
  await press("Stop Analysing the Workspace");
  for (const step of [() => Promise.resolve(), () => code.page.reload()]) {
    await step();
    await expect(view()).toContainText("Stopped early");
    await expect(row("(early|unpaid|test_pairs)")).toHaveCount(2);
  }
  rmSync(path.join(code.workspace, "many"), { recursive: true });
  rmSync(path.join(code.workspace, "added.py"));
  await code.command("Big-O Lens: Analyse Workspace");
  await expect(view()).not.toContainText("Stopped early");
  await expectUsualRows();
});
