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

export interface Estimate {
  function: FunctionKey | null;
  title: string;
  markdown: string;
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
  estimate: [Place, Estimate];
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
  analyzeWorkspace: [object, Hotspots];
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
