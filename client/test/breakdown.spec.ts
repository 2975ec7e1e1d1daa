/** The breakdown panel, with the checkout's server. The tests share one window. */

import { expect, test } from "@playwright/test";
import { CHECKOUT_SERVER, VSCode } from "./vscode";

const SORTING = `from merging import merge


def merge_sort(items: list[int]):
    if len(items) <= 1:
        return items
    middle = len(items) // 2
    left = merge_sort(items[:middle])
    right = merge_sort(items[middle:])
    return merge(left, right)


def pairs(people: list[str], tasks: list[str]):
    found = []
    for person in people:
        for task in tasks:
            found.append((person, task))
    return found


def settle(n: int, names):
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        print("<img src=x> [a](command:bigolens.repair)" in names)
`;

const MERGING = `def merge(left: list[int], right: list[int]):
    merged, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]
`;

const WARMER = `def warmer(days: list[int]):
    waiting, found = [], 0
    for day in days:
        while waiting and waiting[-1] < day:
            waiting.pop()
            found += 1
        waiting.append(day)
    return found
`;

let code: VSCode;

test.beforeAll(async () => {
  code = new VSCode({ ...CHECKOUT_SERVER, "bigolens.model.enabled": false });
  code.write("sorting.py", SORTING);
  code.write("merging.py", MERGING);
  code.write("warmer.py", WARMER);
  await code.start();
});

test.afterEach(() => code.check());
test.afterAll(() => code.stop());

const link = (name: string | RegExp) => code.panel.getByRole("link", { name });
const row = (text: string | RegExp) => code.panel.locator(".time .row", { hasText: text });
const heading = () => code.panel.locator("h2");
const estimate = () => code.command("Big-O Lens: Estimate Function or Selection");

/** In the first group, which a click in the panel takes the focus from. Lenses move the lines as they arrive. */
async function open(name: string): Promise<void> {
  const tab = code.page.locator(".editor-group-container").first().locator(".tab.active");
  if (await tab.count()) await tab.click({ position: { x: 20, y: 10 } });
  await code.open(name);
  await expect(code.lenses.first()).toContainText("time");
}

async function click(word: string): Promise<void> {
  await expect(async () => {
    await code.click(word);
    const [line, cursor] = [code.line(word).first(), code.page.locator(".editor-instance .cursor").first()];
    expect(Math.abs(((await line.boundingBox())?.y ?? 0) - ((await cursor.boundingBox())?.y ?? 99))).toBeLessThan(5);
  }).toPass({ timeout: 10_000 });
}

async function select(from: string, to: string): Promise<void> {
  await click(from);
  await code.page.keyboard.down("Shift");
  await click(to);
  await code.page.keyboard.up("Shift");
}

test("a recursion is its recurrence, and a callee in another file expands", async () => {
  await open("sorting.py");
  await code.lenses.filter({ hasText: "O(n log n) time" }).click();
  await expect(code.panel.locator(".equation")).toHaveText("T(n) = 2T(n/2) + n, so T(n) = O(n log n)");
  await expect(code.panel).toContainText("log n levels of n");
  await expect(code.panel.locator(".space")).toContainText(/the call stack\s+up to log n calls deep/);
  for (const theme of ["Dark", "Light"]) {
    code.configure({ "workbench.colorTheme": `${theme} Modern` });
    await expect(code.panel).toHaveClass(new RegExp(`vscode-${theme.toLowerCase()}`));
    await code.screenshot(`breakdown ${theme.toLowerCase()}`);
  }

  await expect(row("loop while")).toBeHidden();
  await row("calls merge").click();
  await expect(row("loop while")).toContainText("log n levels × n passes");
  await link("merging.py:3").click();
  await expect(code.page.locator(".tab.active", { hasText: "merging.py" })).toBeVisible();
  await expect(code.page.locator(".statusbar")).toContainText("Ln 3, Col 1");
});

test("it follows an edit to the callee, and what was opened stays open", async () => {
  await open("sorting.py");
  await code.lenses.filter({ hasText: "O(n log n) time" }).click();
  if (await row("loop while").isHidden()) await row("calls merge").click();
  await open("merging.py");
  await click("i += 1");
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText("; merged.insert(0, 0)");
  await expect(code.panel.locator(".equation")).toContainText("2T(n/2) + n²");
  await code.command("File: Revert File");
  await expect(code.panel.locator(".equation")).toContainText("O(n log n)");
  await expect(row("loop while")).toBeVisible();

  await link("Explain merge by itself").first().click();
  await expect(heading()).toHaveText("merge");
  await expect(code.panel.locator(".letters")).toContainText("m = len(right)");
});

test("it follows its function through a half-typed line and a new name", async () => {
  await open("sorting.py");
  await click("found = []");
  await estimate();
  await expect(row("loop over tasks")).toContainText("n times × m passes = n·m");
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText("; sorted(");
  await expect(code.panel.getByRole("status")).toContainText("syntax error in pairs");
  await expect(row("loop over tasks")).toBeVisible();
  await code.screenshot("breakdown stale");
  await code.page.keyboard.insertText("people)");
  await expect(row("sorts people")).toContainText("O(n log n)");
  await expect(code.panel.getByRole("status")).toHaveCount(0);
  await click("pairs");
  await code.page.keyboard.insertText("_");
  await expect(heading()).toHaveText(/^p\w*_\w*s$/);
  await code.command("File: Revert File");
});

test("a selection is widened to whole statements or functions, and is followed too", async () => {
  await open("sorting.py");
  await select("for person", "for task");
  await estimate();
  await expect(code.panel).toContainText("covers the whole statements on lines 15 to 17 of pairs");
  await expect(code.panel.locator(".title")).toContainText("O(n·m) time");
  await code.screenshot("breakdown selection");
  await click("found = []");
  await code.page.keyboard.press("End");
  await code.page.keyboard.press("Enter");
  await expect(code.panel).toContainText("lines 16 to 18 of pairs");
  await code.command("File: Revert File");

  await select("def pairs", "return found");
  await estimate();
  await expect(code.panel).toContainText("The selection covers all of pairs.");
  await click("found = []");
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText("; sorted(people)");
  await expect(row("sorts people")).toBeVisible();
  await expect(code.panel).toContainText("The selection covers all of pairs.");
  await code.command("File: Revert File");
  await select("return merge", "def pairs");
  await estimate();
  await expect(heading()).toHaveText(["merge_sort", "pairs"]);
});

test("an amortised loop gives its total, and the argument for it", async () => {
  await open("warmer.py");
  await code.lenses.first().click();
  await expect(row("loop while")).toContainText("n passes in all, not n²");
  await expect(code.panel.locator(".time .dominant .dominant")).toContainText("taken out of waiting is gone");
  await expect(code.panel.locator(".space")).toContainText(/waiting\s+up to n items/);
});

test("an estimate says what it rests on, and the user's text stays text", async () => {
  await open("sorting.py");
  await click("while n");
  await estimate();
  await expect(code.panel).toContainText(/no rule bounds the loop n != 1\s+counted as n passes/);
  await expect(code.panel).toContainText('"<img src=x> [a](command:bigolens.repair)" in names');
  await expect(code.panel.locator("img, a[href*=repair]")).toHaveCount(0);
  await code.screenshot("breakdown estimate");
});

test("a finding's fix is applied from the panel, which then says why the look-up is O(1)", async () => {
  await open("shop.py");
  await code.lenses.filter({ hasText: "O(n·m) time" }).click();
  await expect(code.panel.locator(".time .dominant .dominant")).toContainText("n times × O(m)");
  await code.screenshot("breakdown finding");
  await code.panel.locator(".finding .button").first().click();
  await expect(code.panel.locator(".title")).toContainText("O(n + m) time");
  await expect(code.panel.locator(".free")).toContainText("A hash table");
  await expect(code.panel.locator(".finding")).toHaveCount(0);
  await code.command("File: Revert File");
});

test("a measurement's plot joins the tree, and says when the file has changed since", async () => {
  await open("shop.py");
  await click("find_order");
  await estimate();
  await expect(heading()).toHaveText("find_order");
  await link("Measure Function").click();
  await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "Allow" }).click();
  await code.pick("Big-O Lens's own Python");
  await expect(code.panel.locator(".plot")).toBeInViewport();
  await expect(row("loop while")).toContainText("log n passes");
  await code.screenshot("breakdown plot");
  await click("find_order");
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText("  # edited");
  await expect(code.panel.getByRole("status")).toHaveText("The file has changed since this was measured.");
});
