/** What the panel shows: the breakdown of one function or selection, which follows the edits to it. */

import { type Disposable, Range, type TextDocument, Uri, WorkspaceEdit, workspace } from "vscode";
import { Followed, toRange } from "./followed";
import { element, escaped, prose } from "./html";
import { Page, section } from "./page";
import type { Panel } from "./panel";
import type { Estimate, Explained, Fix, NamedFunction, Place, SourcePlace } from "./protocol";
import type { Server } from "./server";

const TYPING_PAUSE_MS = 250;
const MEASUREMENT = "measurement";

interface Shown {
  followed: Followed;
  estimate: Estimate;
  /** The document's text that `estimate` is for. */
  text: string;
  /** Why the estimate is an old one. */
  outdated: string;
}

interface Measurement {
  html(): string;
  /** The document's text when it was made. */
  text: string;
}

export class Breakdown {
  /** Set by the extension, since measuring shows its result here. */
  measure: (subject: NamedFunction) => Promise<void> = async () => {};
  private shown?: Shown;
  private pause?: NodeJS.Timeout;
  private lastRequest = 0;
  private lastContent = "";
  private readonly measurements = new Map<string, Measurement>();
  private readonly page: Page;
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly server: Server,
    private readonly panel: Panel,
  ) {
    this.page = new Page(panel, {
      open: (place) => this.open(place),
      explain: ({ uri, range }) => this.show({ uri, range: { start: range.start, end: range.start } }),
      apply: (fix) => this.apply(fix),
    });
    this.subscriptions = [
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        const followed = this.shown?.followed;
        if (document.uri.toString() === followed?.uri) for (const change of contentChanges) followed.noteEdit(change);
        // An edit to any source file may change a callee. The log is a document too.
        if (document.uri.scheme !== "output") this.refreshSoon();
      }),
      server.onNewResults(() => this.refreshSoon()),
      panel.onShownAgain(() => this.refreshSoon()),
    ];
  }

  async show(at: Place | NamedFunction, scrollTo?: string): Promise<void> {
    const document = await workspace.openTextDocument(Uri.parse(at.uri));
    const text = document.getText();
    const estimate = await this.server.execute("estimate", { ...at, quiet: true });
    this.lastRequest++;
    this.shown = { followed: new Followed(document, estimate), estimate, text, outdated: "" };
    this.lastContent = "";
    this.panel.reveal();
    this.render(this.shown, scrollTo);
    if (document.getText() !== text) this.refreshSoon();
  }

  /** It stays with the function's breakdown for as long as the window is open. */
  async showMeasurement(subject: NamedFunction, text: string, html: () => string): Promise<void> {
    this.measurements.set(JSON.stringify(subject), { html, text });
    await this.show(subject, MEASUREMENT);
  }

  dispose(): void {
    clearTimeout(this.pause);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private refreshSoon(): void {
    clearTimeout(this.pause);
    if (this.panel.isVisible) this.pause = setTimeout(() => void this.refresh(), TYPING_PAUSE_MS);
  }

  private async refresh(): Promise<void> {
    const { shown } = this;
    const document = shown && this.server.isRunning && (await documentOf(shown.followed.uri));
    if (!document || shown !== this.shown) return;
    const [request, text] = [++this.lastRequest, document.getText()];
    const found = await this.estimateAgain(shown.followed, document).catch((error: Error) => error);
    if (request !== this.lastRequest) return;
    if (found instanceof Error) shown.outdated = found.message;
    else shown.outdated = found.breakdowns.find((one) => !one.tree)?.warning ?? "";
    if (!(found instanceof Error) && !shown.outdated) {
      // A selected function is asked for again by its name, and that answer does not speak of the selection.
      if (found.function && found.function[0] === shown.followed.key?.[0]) found.covered ||= shown.estimate.covered;
      Object.assign(shown, { estimate: found, text });
      if (shown.followed.key && document.getText() === text) shown.followed = new Followed(document, found);
    }
    this.render(shown);
  }

  private async estimateAgain(followed: Followed, document: TextDocument): Promise<Estimate> {
    const ask = (at: Place | NamedFunction) => this.server.execute("estimate", { ...at, quiet: true });
    const place = followed.place(document);
    if (!followed.function) {
      if (!place) throw new Error("The selected code has been deleted.");
      return ask(place);
    }
    try {
      return await ask(followed.function);
    } catch (gone) {
      const renamed = place && (await ask(place).catch(() => undefined));
      if (renamed && renamed.range.start.line === place?.range.start.line) return renamed;
      throw gone;
    }
  }

  private render(shown: Shown, scrollTo?: string): void {
    const { followed, estimate, outdated, text } = shown;
    const measurement = this.measurements.get(JSON.stringify(followed.function));
    // An unchanged page stays as it is, with the reader's text selection and focus.
    const content = JSON.stringify([estimate, outdated, measurement && measurement.text === text]);
    if (content === this.lastContent) return;
    this.lastContent = content;
    const html = () => {
      const covered = element("p", "covered", prose(estimate.covered));
      const isOne = estimate.breakdowns.length === 1;
      const pages = estimate.breakdowns.map((one) => this.breakdown(one, followed.uri, isOne ? covered : ""));
      const body = (isOne ? "" : covered) + pages.join("") + measured(followed, measurement, text);
      return outdated ? `${notice(outdated)}<div class="outdated">${body}</div>` : body;
    };
    this.panel.show({ subject: JSON.stringify([followed.uri, followed.key]), html, scrollTo });
  }

  private breakdown(explained: Explained, uri: string, covered: string): string {
    const subject = explained.function && { uri, function: explained.function };
    const isMeasured = this.shown?.followed.key && this.measurements.has(JSON.stringify(subject));
    const buttons = subject && !isMeasured ? [{ title: "Measure Function", run: () => this.measure(subject) }] : [];
    return `<article>${this.page.breakdown(explained, covered + notice(explained.warning), buttons)}</article>`;
  }

  private async open({ uri, range }: SourcePlace): Promise<void> {
    await this.panel.openInEditor(Uri.parse(uri), new Range(range.start.line, 0, range.start.line, 0));
  }

  private async apply({ edits }: Fix): Promise<void> {
    const { shown } = this;
    const document = shown && (await workspace.openTextDocument(Uri.parse(shown.followed.uri)));
    if (!shown || document?.getText() !== shown.text) {
      this.refreshSoon();
      throw new Error("The file has changed since this fix was worked out, so it was not applied.");
    }
    const edit = new WorkspaceEdit();
    for (const { uri, range, text } of edits) edit.replace(Uri.parse(uri), toRange(range), text);
    if (!(await workspace.applyEdit(edit))) throw new Error("The fix could not be applied.");
    // With the focus back in the editor, Undo takes the fix back.
    if (edits[0]) await this.open(edits[0]);
  }
}

/** A file is read again after its tab has closed, as a preview does when a link leads to a callee. */
async function documentOf(uri: string): Promise<TextDocument | undefined> {
  const open = workspace.textDocuments.find((document) => document.uri.toString() === uri);
  if (open || !uri.startsWith("file:")) return open;
  return workspace.openTextDocument(Uri.parse(uri)).then(undefined, () => undefined);
}

function notice(text: string): string {
  return text && `<p class="notice" role="status">${prose(text)}</p>`;
}

function measured({ key }: Followed, measurement: Measurement | undefined, text: string): string {
  if (!measurement) return "";
  const remark = measurement.text === text ? "" : "The file has changed since this was measured.";
  return section(`Measurement of ${escaped(key?.[0] ?? "")}`, notice(remark) + measurement.html(), MEASUREMENT);
}
