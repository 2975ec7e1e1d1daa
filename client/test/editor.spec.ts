/** Everyday use, with the checkout's server. The tests share one window. */

import { expect, test } from "@playwright/test";
import { CHECKOUT_SERVER, VSCode } from "./vscode";

const SUMS = `def total(items):
    result = 0
    for item in items:
        result += item
    return result

def mean(items):
    return total(items) / len(items)
`;
const REPORT = `from sums import mean

def report(rows):
    notify()
    return mean(rows)
`;

let code: VSCode;

test.beforeAll(async () => {
  code = new VSCode(CHECKOUT_SERVER);
  const cell = { cell_type: "code", metadata: {}, outputs: [], source: "def ranked(xs: list):\n    return sorted(xs)" };
  const metadata = { language_info: { name: "python" } };
  code.write("notes.ipynb", JSON.stringify({ nbformat: 4, nbformat_minor: 2, metadata, cells: [cell] }));
  code.write("count.c", "int count(int new) {\n  int s = 0;\n  while (new--) s++;\n  return s;\n}\n");
  code.write("sums.py", SUMS);
  code.write("report.py", REPORT);
  await code.start();
});

test.afterEach(async () => {
  await code.check();
  await code.page.keyboard.press("Escape");
});

test.afterAll(() => code.stop());

const lens = (text: string | RegExp) => code.lenses.filter({ hasText: text }).first();
const hover = () => code.page.locator(".monaco-hover").visible();
const timesInHover = async (text: string) => (await hover().innerText()).split(text).length - 1;

async function revertShop(): Promise<void> {
  await code.command("File: Revert File");
  await expect(lens("O(n·m) time")).toBeVisible();
}

const LANGUAGES = [
  ["shop.py", "find_order", /O\(log\sn\)\stime.*binary\ssearch/, "len(order_ids)", "not in", /paid.*set/],
  ["Routes.java", "stopsFrom", /O\(V\s\+\sE\)\stime.*bfs/, "lines", "text +=", /StringBuilder/],
  ["playlist.js", "longestRun", /O\(n\)\stime.*sliding\swindow/, "durations", "includes", /kept.*set/i],
  ["spelling.ts", "editDistance", /O\(n·m\)\stime/, "typed", "...words", /words.*O\(/],
  ["scores.cpp", "rank_scores", /O\(n²\)\stime.*insertion\ssort/, "scores", "ways_to_score(points - 1)", /memo/i],
] as const;

for (const [file, name, bounds, size, costly, advice] of LANGUAGES) {
  test(`lens, hover and diagnostics in ${file}`, async () => {
    await code.open(file);
    await expect(lens(bounds)).toBeVisible();
    await code.expectHover(name, name, new RegExp(`time.*space.*${size.replace(/[()]/g, "\\$&")}.*line \\d`, "s"));
    await code.screenshot(`hover ${file}`);
    await expect(code.page.locator(".squiggly-warning").first()).toBeVisible();
    await code.expectHover(costly, costly, advice);
    await code.screenshot(`finding ${file}`);
  });
}

test("a C file has lenses and commands", async () => {
  await code.open("count.c");
  await expect(lens(/O\(n\)\stime/)).toBeVisible();
  await code.click("s++");
  await code.command("Big-O Lens: Label Algorithm");
});

test("results follow an edit, and a half-typed function keeps its last one", async () => {
  await code.open("shop.py");
  await expect(lens("O(n·m) time")).toBeVisible();
  await expect(code.page.locator(".squiggly-warning")).toHaveCount(1);
  await code.click("payments]");
  await code.page.keyboard.press("End");
  await code.page.keyboard.insertText("; paid = set(");
  await expect(lens(/O\(n·m\)\stime.*stale/)).toBeVisible();
  await code.page.keyboard.insertText("paid)");
  await expect(lens("O(n + m) time")).toBeVisible();
  await expect(code.page.locator(".squiggly-warning")).toHaveCount(0);
  await revertShop();
});

test("Problems holds only findings, in plain text, and a hover states a bound once", async () => {
  await code.command("View: Close All Editors");
  await code.open("shop.py");
  await expect(code.page.locator(".squiggly-hint")).toHaveCount(3);
  await code.expectHover("unpaid", "unpaid", "len(payments)");
  expect(await timesInHover("O(n·m)")).toBe(1);
  // The dots of the hint are under the first two letters, and there VS Code adds its text to the hover.
  await code.expectHover("un", "def unpaid", /unpaid: O.*len\(payments\)/s);
  expect(await timesInHover("O(n·m)")).toBe(1);
  await code.expectHover("not in", "not in", /Quick\sFix\.\.\./);
  expect(await timesInHover("O(n·m)")).toBe(1);
  await code.command("View: Toggle Problems");
  const problems = code.page.locator(".markers-panel .marker-message-details-container");
  await expect(problems).toHaveText([/‘order not in paid’ scans ‘paid’.*n = len\(orders\)/]);
  await expect(code.page.locator(".markers-panel")).not.toContainText("`");
  await code.screenshot("problems");
  await code.command("View: Toggle Panel Visibility");
});

test("a lens leaves everyday tags and unknown calls to the hover", async () => {
  await code.open("shop.py");
  await expect(code.lenses.last()).toHaveText("O(n log n) time · O(n) space");
  await code.expectHover("best_sellers", "best_sellers", "hash lookup");
  await code.open("report.py");
  await expect(code.lenses).toHaveText(["O(n) + ? time · O(1) space"]);
  await code.expectHover("report", "def report", "notify is unknown");
});

test("the callers of a half-typed helper keep their results, in other files too", async () => {
  await code.open("report.py");
  await expect(code.lenses).toHaveText(["O(n) + ? time · O(1) space"]);
  await code.command("View: Keep Editor");
  await code.open("sums.py");
  await expect(code.lenses).toHaveText(Array(2).fill("O(n) time · O(1) space"));
  await code.page.mouse.dblclick(...(await code.pointAt("items", "for item in")));
  await code.page.keyboard.press("Delete");
  await expect(code.lenses).toHaveText(Array(2).fill("O(n) time · O(1) space (stale)"));
  await code.open("report.py");
  await expect(code.lenses).toHaveText(["O(n) + ? time · O(1) space (stale)"]);
  await code.expectHover("report", "def report", "syntax error in total");
  await code.screenshot("stale caller");
  await code.open("sums.py");
  // No click follows: VS Code drops its request for lenses if the editor loses the focus at once.
  await code.command("View: Revert and Close Editor");
  await expect(code.page.locator(".tab.active")).toContainText("report.py");
  await expect(code.lenses).toHaveText(["O(n) + ? time · O(1) space"]);
});

test("a quick fix mends the accidental quadratic", async () => {
  await code.open("shop.py");
  await expect(code.page.locator(".squiggly-warning")).toHaveCount(1);
  await code.click("not in");
  await code.command("Quick Fix...");
  await expect(code.page.locator(".action-widget .monaco-list-row.focused")).toContainText(/paid.*set/);
  await code.screenshot("quick fix");
  await code.page.keyboard.press("Enter");
  await expect(lens("O(n + m) time")).toBeVisible();
  await expect(code.page.locator(".squiggly-warning")).toHaveCount(0);
  await revertShop();
});

test("a lens opens the breakdown, whose lines lead to the code", async () => {
  await code.open("shop.py");
  await lens("O(n·m) time").click();
  await expect(code.panel).toContainText("len(payments)");
  await code.screenshot("breakdown");
  await code.panel.getByRole("link", { name: "line 19" }).first().click();
  await expect(code.page.locator(".statusbar")).toContainText("Ln 19, Col 1");
  await expect(code.page.locator(".tab", { hasText: "shop.py" })).toHaveCount(1);

  await code.click("best_sellers");
  await code.command("Big-O Lens: Estimate Function or Selection");
  await expect(code.panel).toContainText("O(n log n) time");
  await code.command("View: Close All Editors");
});

test("the lens modes and inlay hints apply live", async () => {
  await code.open("shop.py");
  code.configure({ "bigolens.codeLens": "onDemand" });
  await expect(code.lenses).toHaveText(Array(3).fill("Estimate complexity"));
  await code.lenses.first().click();
  await expect(code.lenses).toHaveText([/time/, "Estimate complexity", "Estimate complexity"]);
  await code.screenshot("on demand");
  code.configure({ "bigolens.codeLens": "off", "bigolens.inlayHints": true });
  await expect(code.lenses).toHaveCount(0);
  await expect(code.line("def find_order")).toContainText("O(log n) time · O(1) space · binary search");
  await code.expectHover("time", "def find_order", "len(order_ids)");
  await code.screenshot("inlay hints");
  code.configure({ "bigolens.codeLens": "automatic" });
  await expect(lens("O(log n) time")).toBeVisible();
  await expect(code.line("def find_order")).not.toContainText("O(log n)");
  code.configure({ "bigolens.inlayHints": false });
});

test("untitled files and notebook cells have lenses", async () => {
  await code.command("File: New Untitled Text File");
  await code.command("Change Language Mode");
  await code.pick("Python");
  await code.page.keyboard.insertText("def pairs(xs): return [(a, b) for a in xs for b in xs]");
  await expect(lens("O(n²) time")).toBeVisible();
  await code.command("View: Revert and Close Editor");
  await code.open("notes.ipynb");
  await expect(lens("O(n log n) time")).toBeVisible();
  await code.screenshot("notebook");
});

test("results come back after the cache is cleared and the server restarted", async () => {
  await code.command("Big-O Lens: Clear Cache");
  await expect(code.notification(/cache/i)).toBeVisible();
  await code.command("Big-O Lens: Restart Server");
  await code.open("shop.py");
  await code.command("Notifications: Clear All Notifications");
  for (const [theme, word, expected] of [
    ["Dark", "not in", /Quick\sFix\.\.\./],
    ["Light", "find_order", "len(order_ids)"],
  ] as const) {
    code.configure({ "workbench.colorTheme": `${theme} Modern`, "editor.hover.above": false });
    await expect(code.page.locator(".monaco-workbench")).toHaveClass(new RegExp(`${theme.toLowerCase()}_modern`));
    await expect(code.status).toContainText("shipped model");
    await code.expectHover(word, word, expected);
    await code.screenshot(theme.toLowerCase());
  }
});
