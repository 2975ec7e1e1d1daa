/** The panel beside the editor that shows a function's full breakdown. */

import MarkdownIt from "markdown-it";
import { Range, Uri, ViewColumn, type WebviewPanel, window } from "vscode";
import type { Estimate } from "./protocol";

export const OPEN_LINK = "bigolens.openLink";

const markdown = new MarkdownIt().disable("image");
// A webview cannot follow a link to a document, so every link becomes the one command that it may run.
// VS Code decodes a command link twice.
markdown.normalizeLink = (link) =>
  `command:${OPEN_LINK}?${encodeURIComponent(JSON.stringify([encodeURIComponent(link)]))}`;

export class Breakdown {
  private panel?: WebviewPanel;
  private editorColumn?: ViewColumn;

  constructor(private readonly media: Uri) {}

  show(estimate: Estimate): void {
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
        <body>${markdown.render(estimate.markdown)}</body>
      </html>`;
    panel.reveal(undefined, true);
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
      { enableCommandUris: [OPEN_LINK], localResourceRoots: [this.media] },
    );
    this.panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return this.panel;
  }
}
