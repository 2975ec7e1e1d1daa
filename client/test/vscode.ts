/** Drives the packaged extension in real VS Code: code-server on the loopback address, in Chromium. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, expect, type Locator, type Page, test } from "@playwright/test";
import which from "which";

export const ROOT = path.resolve(__dirname, "../..");
export const CHECKOUT_SERVER = { "bigolens.serverPath": path.join(ROOT, ".venv/bin/bigolens") };
/** uv would ignore pip's configuration, and with it any local copy of PyTorch. */
export const PATH_WITHOUT_UV = (process.env.PATH ?? "")
  .split(path.delimiter)
  .filter((folder) => !existsSync(path.join(folder, "uv")))
  .join(path.delimiter);

const QUIET_WORKBENCH = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.editor.restoreViewState": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "editor.autoClosingBrackets": "never",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": false,
  "editor.occurrencesHighlight": "off",
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  // These keep the built-in extensions off the network; code-server's own flags do not reach them.
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
};
const QUIET_CHROMIUM = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

function write(file: string, text: string): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** In the background: an environment takes minutes to delete on some disks. */
export function discard(folder: string): void {
  spawn("rm", ["-rf", folder], { detached: true, stdio: "ignore" }).unref();
}

/** An empty profile, and a workspace that starts as a copy of the examples. */
export class VSCode {
  readonly home = mkdtempSync(path.join(tmpdir(), "bigolens-"));
  readonly workspace = path.join(this.home, "my shop (é)");
  readonly storage = path.join(this.home, "data/User/globalStorage/bigolens.big-o-lens");
  page!: Page;
  private server?: ChildProcess;
  private browser?: Browser;
  private readonly settings = {};

  constructor(settings: object = {}) {
    cpSync(path.join(ROOT, "examples"), this.workspace, { recursive: true });
    write(path.join(this.home, "data/User/settings.json"), JSON.stringify(QUIET_WORKBENCH));
    this.configure(settings);
  }

  async start({ restricted = false, variables = {}, workspaceFile = "" } = {}): Promise<void> {
    const program = which.sync(process.env.CODE_SERVER ?? "code-server");
    const env = {
      ...process.env,
      // code-server needs the Node.js beside it.
      PATH: [path.dirname(program), PATH_WITHOUT_UV].join(path.delimiter),
      EXTENSIONS_GALLERY: "{}",
      BIGOLENS_CACHE_DIR: path.join(this.home, "cache"),
      BIGOLENS_DATA_DIR: path.join(this.home, "models"),
      XDG_CONFIG_HOME: path.join(this.home, "config"),
      XDG_DATA_HOME: path.join(this.home, "share"),
      ...variables,
    };
    const profile = ["--user-data-dir", `${this.home}/data`, "--extensions-dir", `${this.home}/extensions`];
    execFileSync(program, [...profile, "--install-extension", path.join(ROOT, "dist/big-o-lens.vsix")], { env });
    const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
    if (!restricted) flags.push("--disable-workspace-trust");
    const server = spawn(program, [...profile, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.server = server;
    const address = await new Promise<string>((resolve, reject) => {
      server.on("exit", (code) => reject(new Error(`code-server exited with ${code}`)));
      createInterface({ input: server.stdout }).on("line", (line) => {
        const match = /listening on (http:\S+)/.exec(line);
        if (match?.[1]) resolve(match[1]);
      });
    });

    const executablePath = which.sync(process.env.CHROMIUM ?? "chromium");
    this.browser = await chromium.launch({ executablePath, args: QUIET_CHROMIUM });
    this.page = await this.browser.newPage({ viewport: { width: 1200, height: 720 } });
    this.page.setDefaultTimeout(30_000);
    const [kind, target] = workspaceFile ? ["workspace", workspaceFile] : ["folder", this.workspace];
    await this.page.goto(`${address}?${kind}=${encodeURIComponent(target)}`);
    await this.page.getByRole("treeitem", { name: "shop.py" }).waitFor({ timeout: 90_000 });
  }

  /** After each test: no fault of the server has surfaced, and a failure leaves a picture. */
  async check(): Promise<void> {
    if (test.info().status !== "passed") await this.screenshot(`failed ${test.info().title}`);
    expect(await this.notification(/Error in server|Traceback|unavailable/).allTextContents()).toEqual([]);
    await expect(this.status).toBeVisible();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid) process.kill(-this.server.pid, "SIGKILL");
    discard(this.home);
  }

  write(name: string, text: string): void {
    write(path.resolve(this.workspace, name), text);
  }

  read(name: string): string {
    const file = path.resolve(this.workspace, name);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  /** code-server watches only the machine's settings for changes. */
  configure(settings: object): void {
    write(path.join(this.home, "data/Machine/settings.json"), JSON.stringify(Object.assign(this.settings, settings)));
  }

  get lenses(): Locator {
    return this.page.locator(".codelens-decoration a").visible();
  }

  get status(): Locator {
    return this.page.locator(".statusbar-item", { hasText: "Big-O:" });
  }

  get picker(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  get panel(): Locator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame").locator("body");
  }

  line(text: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: text });
  }

  /** Retries, since the palette lists only the commands that were enabled when it opened. */
  async command(title: string): Promise<void> {
    const row = this.picker.locator(".monaco-list-row", { hasText: title }).first();
    await expect(async () => {
      if (await this.picker.isVisible()) await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.picker.locator("input[type=text]").fill(`>${title}`, { timeout: 3000 });
      await row.waitFor({ timeout: 3000 });
    }).toPass({ timeout: 30_000 });
    await row.click();
  }

  /** Chooses, or ticks, a row of the picker that is open. */
  async pick(text: string): Promise<void> {
    await this.picker.locator("input[type=text]").fill(text);
    await this.picker.locator(".monaco-list-row", { hasText: text }).first().click();
  }

  async open(name: string): Promise<void> {
    await this.page.getByRole("treeitem", { name, exact: true }).click();
    await expect(this.page.locator(".tab.active", { hasText: name })).toBeVisible();
  }

  /** The middle of a word, on the first line that holds `context`. */
  async pointAt(word: string, context = word): Promise<[number, number]> {
    return this.line(context)
      .first()
      .evaluate((line, word) => {
        let offset = (line.textContent ?? "").replaceAll("\u00a0", " ").indexOf(word) + Math.floor(word.length / 2);
        const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && offset >= (texts.currentNode as Text).length) {
          offset -= (texts.currentNode as Text).length;
        }
        const range = document.createRange();
        range.setStart(texts.currentNode, offset);
        const { x, y, height } = range.getBoundingClientRect();
        return [x + 2, y + height / 2] as [number, number];
      }, word);
  }

  async click(word: string, context = word): Promise<void> {
    await this.page.mouse.click(...(await this.pointAt(word, context)));
  }

  /** Retries, since a lens that arrives moves the line from under the pointer. */
  async expectHover(word: string, context: string, expected: string | RegExp): Promise<void> {
    await expect(async () => {
      await this.page.mouse.move(0, 0);
      await this.page.mouse.move(...(await this.pointAt(word, context)), { steps: 2 });
      await expect(this.page.locator(".monaco-hover").visible()).toContainText(expected, { timeout: 4000 });
    }).toPass({ timeout: 30_000 });
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(ROOT, "build/screenshots", `${name}.png`), animations: "disabled" });
  }
}
