/** The panel beside the editor that shows a function's full breakdown, or its measurement. */

import { Range, Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import { commandLink, escaped, OPEN_LINK } from "./html";

export const RUN_ACTION = "bigolens.runAction";

/** A button on the page. */
export interface Action {
  title: string;
  run(): Promise<unknown>;
  isMain?: boolean;
}

export class Breakdown {
  private panel?: WebviewPanel;
  private editorColumn?: ViewColumn;
  private actions = new Map<number, Action>();
  private lastActionId = 0;

  constructor(private readonly media: Uri) {}

  /** `above` and `below` are the HTML around the buttons. */
  show(above: string, actions: Action[], below = ""): void {
    // No id is used twice, so a late click on the last page cannot run a button of this one.
    this.actions = new Map(actions.map((action) => [++this.lastActionId, action]));
    const buttons = [...this.actions].map(
      ([id, { title, isMain }]) =>
        `<a class="button ${isMain ? "main" : ""}" href="${commandLink(RUN_ACTION, id)}">${escaped(title)}</a>`,
    );
    this.editorColumn = window.activeTextEditor?.viewColumn ?? this.editorColumn;
    const panel = this.panel ?? this.createPanel();
    const { webview } = panel;
    webview.html = `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}">
          <link rel="stylesheet" href="${webview.asWebviewUri(Uri.joinPath(this.media, "breakdown.css"))}">
        </head>
        <body>${above}<nav>${buttons.join("")}</nav>${below}</body>
      </html>`;
    panel.reveal(undefined, true);
  }

  async runAction(id: number): Promise<void> {
    await this.actions.get(id)?.run();
  }

  /** `link` is a document's URI with `#L<line>`. */
  async openLink(link: string): Promise<void> {
    const target = Uri.parse(link);
    const line = Number(/L(\d+)/.exec(target.fragment)?.[1] ?? 1) - 1;
    const selection = new Range(line, 0, line, 0);
    await window.showTextDocument(target.with({ fragment: "" }), { selection, viewColumn: this.editorColumn });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private createPanel(): WebviewPanel {
    this.panel = window.createWebviewPanel(
      "bigolens.breakdown",
      "Big-O Breakdown",
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableCommandUris: [OPEN_LINK, RUN_ACTION], localResourceRoots: [this.media] },
    );
    this.panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return this.panel;
  }
}
