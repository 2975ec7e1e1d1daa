/** The server's own commands and notifications; docs/editors.md is their reference. */

import { NotificationType, type Range } from "vscode-languageclient/node";

export const COMMAND_PREFIX = "bigolens.lsp.";

export interface Place {
  uri: string;
  range: Range;
}

export interface Estimate {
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

export interface FunctionCost extends Place {
  name: string;
  title: string;
  time: string;
  warnings: number;
}

export interface FileError {
  uri: string;
  message: string;
}

export interface WorkspaceCosts {
  functions: FunctionCost[];
  errors: FileError[];
  cancelled: boolean;
  message: string;
}

/** Each command's argument and result. */
export interface Commands {
  estimate: [Place, Estimate];
  correctEstimate: [Place & { label: string }, unknown];
  labelAlgorithm: [Place & { algorithms: string[] }, unknown];
  keepLabel: [Place, unknown];
  removeLabel: [Place | { uri: string; ids: string[] }, unknown];
  reviewLabels: [{ uri: string }, { labels: LabelItem[] }];
  labelChoices: [Place, LabelChoices];
  analyzeWorkspace: [object, WorkspaceCosts];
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
