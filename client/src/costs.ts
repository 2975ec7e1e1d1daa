/** The view of the workspace's functions, costliest first. */

import { commands, EventEmitter, Range, ThemeColor, ThemeIcon, type TreeItem, Uri, window, workspace } from "vscode";
import type { FileError, FunctionCost, WorkspaceCosts } from "./protocol";

const VIEW = "bigolens.costs";

type Row = FunctionCost | FileError;

function itemOf(row: Row): TreeItem {
  const uri = Uri.parse(row.uri);
  const file = workspace.asRelativePath(uri);
  const open = (options: object) => ({ title: "Open", command: "vscode.open", arguments: [uri, options] });
  if ("message" in row) {
    const iconPath = new ThemeIcon("circle-slash");
    return { label: file, description: row.message, tooltip: row.message, iconPath, command: open({}) };
  }
  const place = `${file}:${row.range.start.line + 1}`;
  const { line, character } = row.range.start;
  return {
    label: `${row.time}  ${row.name}`,
    description: place,
    tooltip: `${row.name}\n${row.title}\n${place}`,
    iconPath: row.warnings
      ? new ThemeIcon("warning", new ThemeColor("list.warningForeground"))
      : new ThemeIcon("symbol-function"),
    command: open({ selection: new Range(line, character, line, character) }),
  };
}

export class CostsView {
  private rows: Row[] = [];
  private readonly changed = new EventEmitter<void>();
  private readonly view = window.createTreeView<Row>(VIEW, {
    treeDataProvider: { onDidChangeTreeData: this.changed.event, getChildren: () => this.rows, getTreeItem: itemOf },
  });

  async show({ functions, errors, cancelled, message }: WorkspaceCosts): Promise<void> {
    this.rows = [...functions, ...errors];
    this.view.message = cancelled || functions.length === 0 ? message : undefined;
    this.changed.fire();
    await commands.executeCommand("setContext", "bigolens.hasCosts", true);
    await commands.executeCommand(`${VIEW}.focus`);
  }

  dispose(): void {
    this.view.dispose();
  }
}
