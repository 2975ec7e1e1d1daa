/** The webview beside the editor. Its script swaps the content in place, so what the reader has opened stays open. */

import { EventEmitter, type Range, Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import { escaped } from "./html";

export const RUN_ACTION = "bigolens.runAction";

/** A link or button on the page. */
export interface Action {
  title: string;
  run(): Promise<unknown>;
  isMain?: boolean;
}

export interface Content {
  /** Tells pages apart: a new one starts at the top, with its own parts open. */
  subject: string;
  /** It makes its links with the panel's `link` and `buttons`. */
  html(): string;
  /** The id of an element to bring into view. */
  scrollTo?: string;
}

export class Panel {
  private panel?: WebviewPanel;
  private editorColumn?: ViewColumn;
  private readonly actions = new Map<number, Action>();
  private lastActionId = 0;
  private lastMessage?: object;
  private readonly shownAgain = new EventEmitter<void>();
  readonly onShownAgain = this.shownAgain.event;

  constructor(private readonly media: Uri) {}

  get isVisible(): boolean {
    return this.panel?.visible ?? false;
  }

  reveal(): void {
    this.editorColumn = window.activeTextEditor?.viewColumn ?? this.editorColumn;
    (this.panel ?? this.create()).reveal(undefined, true);
  }

  show({ subject, html, scrollTo }: Content): void {
    this.actions.clear();
    this.lastMessage = { subject, html: html(), scrollTo };
    void this.panel?.webview.postMessage(this.lastMessage);
  }

  link(action: Action, classes = ""): string {
    // No id is used twice, so a late click on the last page cannot run an action of this one.
    this.actions.set(++this.lastActionId, action);
    const target = `command:${RUN_ACTION}?${encodeURIComponent(`[${this.lastActionId}]`)}`;
    return `<a class="${classes}" href="${target}">${escaped(action.title)}</a>`;
  }

  buttons(actions: Action[]): string {
    const links = actions.map((action) => this.link(action, action.isMain ? "button main" : "button"));
    return links.length ? `<nav>${links.join("")}</nav>` : "";
  }

  async runAction(id: number): Promise<void> {
    await this.actions.get(id)?.run();
  }

  /** In the column that the reader came from, not over the panel. */
  async openInEditor(uri: Uri, selection: Range): Promise<void> {
    await window.showTextDocument(uri, { selection, viewColumn: this.editorColumn });
  }

  dispose(): void {
    this.panel?.dispose();
    this.shownAgain.dispose();
  }

  private create(): WebviewPanel {
    const panel = window.createWebviewPanel(
      "bigolens.breakdown",
      "Big-O Breakdown",
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableCommandUris: [RUN_ACTION], localResourceRoots: [this.media] },
    );
    const { webview } = panel;
    const file = (name: string) => webview.asWebviewUri(Uri.joinPath(this.media, name));
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
    // The page asks for its content whenever it is loaded, which is also after its tab was hidden.
    webview.onDidReceiveMessage(() => webview.postMessage(this.lastMessage));
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${file("panel.css")}">
          <link rel="stylesheet" href="${file("breakdown.css")}">
        </head>
        <body><main></main><script src="${file("panel.js")}"></script></body>
      </html>`;
    panel.onDidChangeViewState(() => panel.visible && this.shownAgain.fire());
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    this.panel = panel;
    return panel;
  }
}
