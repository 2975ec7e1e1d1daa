/** The server's own commands and notifications; docs/editors.md is their reference. */

import { NotificationType, type Range } from "vscode-languageclient/node";

export const COMMAND_PREFIX = "bigolens.lsp.";

export interface Place {
  uri: string;
  range: Range;
}

/** A qualified name, and which of its overloads. Unlike a range, it survives edits above the function. */
export type FunctionKey = [string, number];

export interface NamedFunction {
  uri: string;
  function: FunctionKey;
}

export interface SourcePlace extends Place {
  /** `line 12`, or `shop.py:12` in another file. */
  name: string;
  text: string;
}

export interface Level {
  level: string;
  calls: string;
  size: string;
  work: string;
  share: number;
}

export interface Part {
  text: string;
  place: SourcePlace | null;
  count: string;
  cost: string;
  is_dominant: boolean;
  is_guess: boolean;
  equation: string;
  reasons: string[];
  levels: Level[];
  callee: SourcePlace | null;
  parts: Part[];
}

export interface Account {
  bound: string;
  conclusion: string;
  parts: Part[];
  letters: Record<string, string>;
}

export interface Fix {
  title: string;
  edits: SourcePlace[];
}

export interface Finding {
  severity: "warning" | "information";
  /** Its text is the message. */
  place: SourcePlace;
  fixes: Fix[];
}

export interface Explained {
  name: string;
  function: FunctionKey | null;
  title: string;
  warning: string;
  /** Null while the result is stale. */
  tree: { time: Account; space: Account; grounds: Part[]; assumptions: string[] } | null;
  findings: Finding[];
}

export interface Estimate {
  function: FunctionKey | null;
  range: Range;
  covered: string;
  breakdowns: Explained[];
}

export interface Choice {
  name: string;
  title: string;
}

export interface LabelChoices {
  classes: Choice[];
  algorithms: Choice[];
  name: string;
  isClass: boolean;
  class: string | null;
  labelled: string[];
  found: string[];
}

export interface LabelItem {
  id: string;
  name: string;
  path: string;
  said: string;
  state: "current" | "outOfDate" | "missing";
  place?: Place;
}

export type Section = "findings" | "costliest" | "unlikely";

export interface Hotspot extends Place {
  section: Section;
  name: string;
  time: string;
  variables: string[];
  rule: string | null;
  reasons: string[];
  callers: string[];
  isPeripheral: boolean;
}

export interface FileError {
  uri: string;
  message: string;
}

export interface Hotspots {
  state: "none" | "running" | "complete" | "outOfDate" | "incomplete";
  percentage: number | null;
  summary: string;
  hotspots: Hotspot[];
  /** How many files of tests and examples were not analysed. */
  hidden: number;
  errors: FileError[];
}

export interface Interpreter {
  path: string;
  title: string;
}

export interface Permission {
  folder: string;
  whatRuns: string;
  allowed: boolean;
  python: string | null;
  interpreters: Interpreter[];
}

export interface MeasureChoices {
  function: FunctionKey;
  language: string;
  generators: string[];
}

export interface MeasureOptions {
  at?: number;
  generator?: string;
}

export interface Measured {
  state: "measured";
  measurement: {
    method: "counted" | "timed";
    verdict: "agrees" | "slower" | "faster" | "inconclusive";
    points: { size: number; seconds: number | null; operations: number | null; bound: number | null }[];
  };
  texts: Record<"verdict" | "facts" | "details" | "pointsLegend" | "boundLegend", string>;
  label: (Choice & { version: string }) | null;
}

export interface NotMeasured {
  state: "failed" | "refused";
  message: string;
  reason: string;
  needsGenerator?: boolean;
}

/** Each command's argument and result. */
export interface Commands {
  estimate: [Place | NamedFunction, Estimate];
  correctEstimate: [(Place | NamedFunction) & { label: string; version?: string }, { message: string }];
  labelAlgorithm: [Place & { algorithms: string[] }, unknown];
  keepLabel: [Place, unknown];
  removeLabel: [Place | { uri: string; ids: string[] }, unknown];
  reviewLabels: [{ uri: string }, { labels: LabelItem[] }];
  labelChoices: [Place, LabelChoices];
  measure: [NamedFunction & MeasureOptions & { allowIo: boolean }, Measured | NotMeasured | { state: "cancelled" }];
  measureChoices: [Place | NamedFunction, MeasureChoices];
  measurePermission: [{ uri: string }, Permission];
  allowMeasuring: [{ uri: string; allow: boolean; python?: string }, unknown];
  analyzeWorkspace: [{ includeTests: boolean }, Hotspots];
  hotspots: [object, Hotspots];
  retrain: [{ uri: string }, { message: string; outOfDate?: number }];
  resetModel: [{ uri: string }, unknown];
  clearCache: [object, unknown];
}

export interface ServerStatus {
  state: "ready" | "loading" | "training" | "analysisOnly";
  device: "cpu" | "cuda" | null;
  model: "shipped" | "retrained" | "custom" | null;
  message: string | null;
}

export const statusNotification = new NotificationType<ServerStatus>("bigolens/status");
export const hotspotsNotification = new NotificationType<Hotspots>("bigolens/hotspots");
