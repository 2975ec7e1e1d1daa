/** The Hotspots view: it shows what the server has found, and has it look again while that is out of date. */

import { CancellationTokenSource, commands, Disposable, EventEmitter, type Memento, window } from "vscode";
import type { Hotspots } from "../protocol";
import type { Server } from "../server";
import { type Layout, type Node, treeOf } from "./tree";

const VIEW = "bigolens.hotspots";
/** Saving several files, or a checkout, is one change. */
const PAUSE_MS = 500;

export class HotspotsView {
  private found: Hotspots = { state: "none", percentage: null, summary: "", hotspots: [], hidden: 0, errors: [] };
  private layout: Layout;
  private nodes: Node[] = [];
  private failure?: string;
  private analysis?: CancellationTokenSource;
  private pause?: NodeJS.Timeout;
  private readonly changed = new EventEmitter<void>();
  private readonly view = window.createTreeView<Node>(VIEW, {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getChildren: (node) => (node ? node.children : this.nodes),
      getTreeItem: (node) => node,
    },
  });
  private readonly parts: Disposable;

  constructor(
    private readonly server: Server,
    private readonly memory: Memento,
  ) {
    this.layout = { byFile: false, showsTests: false, ...memory.get<Partial<Layout>>(VIEW), filter: "" };
    const actions = {
      stop: () => this.analysis?.cancel(),
      filter: () => this.askForFilter(),
      clearFilter: () => this.arrange({ filter: "" }),
      groupByFile: () => this.arrange({ byFile: true }),
      listByRank: () => this.arrange({ byFile: false }),
      showTests: () => this.showTests(),
      hideTests: () => this.arrange({ showsTests: false }),
    };
    this.parts = Disposable.from(
      this.view,
      this.view.onDidChangeVisibility(() => this.recall()),
      server.onStarted(() => this.recall()),
      server.onHotspots((found) => this.show(found)),
      ...Object.entries(actions).map(([name, run]) => commands.registerCommand(`${VIEW}.${name}`, run)),
    );
    this.render();
  }

  async analyse(): Promise<void> {
    await commands.executeCommand(`${VIEW}.focus`);
    await this.refresh();
  }

  dispose(): void {
    clearTimeout(this.pause);
    this.parts.dispose();
  }

  /** The server keeps the last results between sessions. */
  private async recall(): Promise<void> {
    if (!this.view.visible || !this.server.isRunning) return;
    await this.server.execute("hotspots", {}).then(
      (found) => this.show(found),
      (error) => this.fail(error),
    );
  }

  private async refresh(): Promise<void> {
    if (this.analysis) return;
    const cancellation = new CancellationTokenSource();
    this.failure = undefined;
    const argument = { quiet: true, includeTests: this.layout.showsTests };
    const done = this.server.execute("analyzeWorkspace", argument, cancellation.token).catch((error) => {
      if (!cancellation.token.isCancellationRequested) this.fail(error);
    });
    this.analysis = cancellation;
    await window.withProgress({ location: { viewId: VIEW } }, () => done);
    this.analysis = undefined;
    this.follow();
  }

  /** Tests can take longer to analyse than all the rest, so that waits until they are asked for. */
  private showTests(): void {
    this.arrange({ showsTests: true });
    if (this.found.hidden > 0) void this.refresh();
  }

  /** Nothing is analysed for a view that nobody sees. */
  private follow(): void {
    clearTimeout(this.pause);
    const { state, hidden } = this.found;
    const lacksTests = state === "complete" && this.layout.showsTests && hidden > 0;
    if (!(state === "outOfDate" || lacksTests) || !this.view.visible || this.failure) return;
    this.pause = setTimeout(() => this.refresh(), PAUSE_MS);
  }

  private show(found: Hotspots): void {
    this.found = found;
    if (found.state !== "incomplete") this.failure = undefined;
    this.render();
    this.follow();
  }

  private fail(error: Error): void {
    this.failure = error.message;
    if (this.found.state === "running") this.found = { ...this.found, state: "incomplete" };
    this.render();
  }

  private askForFilter(): void {
    const box = window.createInputBox();
    const before = this.layout.filter;
    let isAccepted = false;
    box.title = "Filter Hotspots";
    box.placeholder = "Words from a name, a path, a bound or a kind of finding";
    box.value = before;
    box.onDidChangeValue((text) => this.arrange({ filter: text.trim() }));
    box.onDidAccept(() => {
      isAccepted = true;
      box.hide();
    });
    box.onDidHide(() => {
      if (!isAccepted) this.arrange({ filter: before });
      box.dispose();
    });
    // A click on a row that the filter has found must not undo the filter.
    box.ignoreFocusOut = true;
    box.show();
  }

  private arrange(change: Partial<Layout>): void {
    this.layout = { ...this.layout, ...change };
    void this.memory.update(VIEW, this.layout);
    this.render();
  }

  private render(): void {
    const nodes = treeOf(this.found, this.layout);
    // Redrawing closes a tooltip and can swallow a click.
    if (JSON.stringify(nodes) !== JSON.stringify(this.nodes)) {
      this.nodes = nodes;
      this.changed.fire();
    }
    this.view.message = this.message();
    this.view.description = this.found.state === "running" ? `${this.found.percentage}%` : undefined;
    const { byFile, showsTests, filter } = this.layout;
    const context = { byFile, showsTests, isFiltered: filter !== "", state: this.found.state };
    for (const [key, value] of Object.entries(context)) {
      void commands.executeCommand("setContext", `${VIEW}.${key}`, value);
    }
  }

  private message(): string | undefined {
    const { state, summary, hotspots, hidden } = this.found;
    const { showsTests, filter } = this.layout;
    if (state === "none") return this.failure;
    const peripheral = hotspots.filter((row) => row.isPeripheral && row.section !== "unlikely").length;
    return [
      this.failure ?? (state === "incomplete" && "Stopped early: some results may be old or missing."),
      summary,
      showsTests && peripheral > 0 && `${peripheral} more in tests and examples.`,
      !showsTests && (hidden > 0 || peripheral > 0) && "Tests and examples are hidden.",
      filter && `${this.nodes.length > 0 ? "Filtered by" : "Nothing matches"} “${filter}”.`,
    ]
      .filter(Boolean)
      .join(" ");
  }
}
