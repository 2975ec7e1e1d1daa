/** Arranges the server's ranking as a tree: sections, then files if asked for, then rows. */

import path from "node:path";
import { Range, ThemeColor, ThemeIcon, type TreeItem, TreeItemCollapsibleState, Uri, workspace } from "vscode";
import type { FileError, Hotspot, Hotspots, Section } from "../protocol";

export interface Node extends TreeItem {
  id: string;
  children?: Node[];
}

export interface Layout {
  byFile: boolean;
  showsTests: boolean;
  filter: string;
}

const SECTIONS: Record<Section, { label: string; tooltip: string }> = {
  findings: { label: "Findings", tooltip: "Avoidable cost, the likeliest to matter first." },
  costliest: {
    label: "Costliest functions",
    tooltip: "Quadratic or worse. Each cost is listed where it arises, unless a finding already tells of it.",
  },
  unlikely: {
    label: "Less likely to matter",
    tooltip: "Doubtful findings, bounds that rest on a guess, and bounds that only go through nested data or text.",
  },
};
/** A long section would push the next one out of sight. */
const ROWS_AT_FIRST = 12;
const LONGEST_NAME = 26;
const MOST_CALLERS_NAMED = 5;

const fileOf = (uri: string) => workspace.asRelativePath(Uri.parse(uri));
const ruleOf = (row: Hotspot) => row.rule?.replaceAll("-", " ");
const open = (uri: string, options = {}) => ({
  title: "Open",
  command: "vscode.open",
  arguments: [Uri.parse(uri), options],
});

/** The side bar cuts a long name off at its end, which is the part that tells. */
function shortName(name: string): string {
  const parts = name.split(".");
  const withOwner = parts.slice(-2).join(".");
  return withOwner.length <= LONGEST_NAME ? withOwner : (parts.at(-1) ?? name);
}

function callersOf({ callers }: Hotspot): string | undefined {
  if (callers.length === 0) return undefined;
  const more = callers.length - MOST_CALLERS_NAMED;
  return `Also the cost of ${callers.slice(0, MOST_CALLERS_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

function iconOf({ rule, section }: Hotspot): ThemeIcon {
  if (!rule) return new ThemeIcon("symbol-function");
  const kind = section === "findings" ? "Warning" : "Info";
  return new ThemeIcon(kind.toLowerCase(), new ThemeColor(`problems${kind}Icon.foreground`));
}

function rowNode(row: Hotspot, byFile: boolean): Node {
  const file = fileOf(row.uri);
  const { line, character } = row.range.start;
  const place = byFile ? `line ${line + 1}` : `${path.basename(file)}:${line + 1}`;
  // A function's bound may have nothing to do with a finding in it.
  const description = `${ruleOf(row) ?? row.time} · ${place}`;
  const sizes = row.rule ? "" : row.variables.join(", ");
  const details = [
    row.rule ? row.name : `${row.name}  ${row.time}`,
    sizes,
    ...row.reasons,
    callersOf(row),
    `${file}:${line + 1}`,
  ];
  return {
    id: `${row.uri} ${row.name} ${row.rule}`,
    label: shortName(row.name),
    description,
    // Plain text, so that nothing in the user's code is taken for Markdown.
    tooltip: details.filter(Boolean).join("\n"),
    accessibilityInformation: { label: `${row.name}, ${description}` },
    iconPath: iconOf(row),
    command: open(row.uri, { selection: new Range(line, character, line, character) }),
  };
}

function errorNode({ uri, message }: FileError): Node {
  const file = fileOf(uri);
  return {
    id: uri,
    label: path.basename(file),
    description: message,
    tooltip: `${file}\n${message}`,
    iconPath: new ThemeIcon("circle-slash"),
    command: open(uri),
  };
}

function branch(item: Node, children: Node[], isOpen: boolean): Node {
  const collapsibleState = isOpen ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.Collapsed;
  return { ...item, collapsibleState, children };
}

/** VS Code keeps a row's selection and folding by its id, which therefore holds no line and must be unique. */
function numbered(nodes: Node[], prefix: string): Node[] {
  const seen = new Map<string, number>();
  return nodes.map((node) => {
    const count = seen.get(node.id) ?? 0;
    seen.set(node.id, count + 1);
    return { ...node, id: `${prefix} ${node.id} ${count}` };
  });
}

/** Files come in the order of their first row. */
function fileNodes(section: string, rows: Hotspot[]): Node[] {
  const byUri = new Map<string, Node[]>();
  for (const row of rows) byUri.set(row.uri, [...(byUri.get(row.uri) ?? []), rowNode(row, true)]);
  return [...byUri].map(([uri, nodes]) => {
    const file = fileOf(uri);
    const folder = path.dirname(file);
    const item = { id: `${section} ${uri}`, label: path.basename(file), description: folder !== "." && folder };
    const look = { tooltip: file, resourceUri: Uri.parse(uri), iconPath: ThemeIcon.File };
    return branch({ ...item, ...look }, numbered(nodes, `${section} by file`), true);
  });
}

function folded(section: string, nodes: Node[]): Node[] {
  const rest = nodes.slice(ROWS_AT_FIRST);
  if (rest.length < 2) return nodes;
  return [
    ...nodes.slice(0, ROWS_AT_FIRST),
    branch({ id: `${section} more`, label: `${rest.length} more` }, rest, false),
  ];
}

function matches(filter: string, ...texts: (string | null | undefined)[]): boolean {
  const text = texts.join(" ").toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function treeOf({ hotspots, errors }: Hotspots, { byFile, showsTests, filter }: Layout): Node[] {
  const wanted = hotspots.filter(
    (row) =>
      (showsTests || !row.isPeripheral) && matches(filter, row.name, fileOf(row.uri), row.time, row.rule, ruleOf(row)),
  );
  const sections = Object.entries(SECTIONS).map(([section, look]) => {
    const rows = wanted.filter((row) => row.section === section);
    const flat = () => rows.map((row) => rowNode(row, false));
    const nodes = byFile ? fileNodes(section, rows) : numbered(flat(), section);
    // With an id of its own, a section that the user has folded opens to show what the filter found.
    const item = { ...look, id: filter ? `${section} filtered` : section, description: String(rows.length) };
    return filter ? branch(item, nodes, true) : branch(item, folded(section, nodes), section !== "unlikely");
  });
  const failed = errors.filter(({ uri }) => matches(filter, fileOf(uri))).map(errorNode);
  sections.push(branch({ id: "errors", label: "Not analysed", description: String(failed.length) }, failed, false));
  return sections.filter((section) => section.children?.length);
}
