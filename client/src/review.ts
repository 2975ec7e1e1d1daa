/** The list of a folder's labels, through which any of them can be reached, kept or removed. */

import { Position, QuickPickItemKind, Range, Uri, window } from "vscode";
import type { LabelItem } from "./protocol";
import type { Server } from "./server";

const HEADINGS = { outOfDate: "Edited since labelled", missing: "Code not found", current: "Up to date" };

export async function reviewLabels(server: Server, uri: string): Promise<void> {
  const { labels } = await server.execute("reviewLabels", { uri, quiet: true });
  if (!labels.length) throw new Error("This folder has no labels yet. Use Label Algorithm or Correct This Estimate.");
  const rows = Object.entries(HEADINGS).flatMap(([state, heading]) => {
    const own = labels.filter((each) => each.state === state);
    const all = { label: `$(trash) Remove these ${own.length} labels…`, own };
    return [
      { label: heading, kind: QuickPickItemKind.Separator, own: [] },
      ...own.map((each) => ({ label: each.name, description: `${each.said} · ${each.path}`, own: [each] })),
      ...(state === "missing" && own.length > 1 ? [all] : []),
    ];
  });
  const picked = await window.showQuickPick(rows, { title: "Review Labels", matchOnDescription: true });
  if (picked && (await actOn(server, uri, picked.own)) && labels.length > picked.own.length) {
    await reviewLabels(server, uri);
  }
}

/** Whether the labels changed, so that the review goes on. */
async function actOn(server: Server, uri: string, labels: LabelItem[]): Promise<boolean> {
  const [first] = labels;
  const place = first?.place;
  if (place) {
    const start = new Position(place.range.start.line, place.range.start.character);
    await window.showTextDocument(Uri.parse(place.uri), { selection: new Range(start, start) });
  }
  const keep = place && first.state === "outOfDate" ? ["Keep label"] : [];
  const remove = labels.length > 1 ? `Remove ${labels.length} labels` : "Remove label";
  const title = labels.map(({ name, said }) => `${name}: ${said}`).join("; ");
  const action = await window.showQuickPick([...keep, place ? "Stay at the code" : "Leave as it is", remove], {
    title,
  });
  if (action === remove) await server.execute("removeLabel", { uri, ids: labels.map(({ id }) => id) });
  else if (place && action === "Keep label") await server.execute("keepLabel", place);
  else return false;
  return true;
}
