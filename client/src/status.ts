import { MarkdownString, StatusBarAlignment, ThemeColor, window } from "vscode";
import type { ServerStatus } from "./protocol";

export interface Status {
  icon: string;
  summary: string;
  detail: string;
  /** Set where the user has something to do: the item turns yellow, and a click runs this command. */
  remedy?: string;
  /** Set where installing afresh would change nothing. */
  isBeyondRepair?: boolean;
}

const LINKS = "[Show log](command:bigolens.showLog) · [Restart](command:bigolens.restart)";
const REPAIR = " · [Repair](command:bigolens.repair)";

export function describe({ state, device, model, message }: ServerStatus): Status {
  const where = device?.toUpperCase();
  switch (state) {
    case "ready":
      return {
        icon: "dashboard",
        summary: [`${model} model`, where].filter(Boolean).join(" · "),
        detail: where ? `The ${model} model runs on ${where}.` : `The ${model} model starts when it is needed.`,
      };
    case "loading":
      return { icon: "loading~spin", summary: "loading model", detail: `The ${model} model is starting.` };
    case "training":
      return { icon: "loading~spin", summary: "retraining", detail: "The previous model answers meanwhile." };
    case "analysisOnly":
      return { icon: "dashboard", summary: "analysis only", detail: message ?? "The model is off." };
  }
}

export class StatusItem {
  private readonly item = window.createStatusBarItem("status", StatusBarAlignment.Right);

  show({ icon, summary, detail, remedy, isBeyondRepair }: Status): void {
    const tooltip = new MarkdownString()
      .appendText(detail)
      .appendMarkdown(`\n\n${LINKS}${isBeyondRepair ? "" : REPAIR}`);
    tooltip.isTrusted = { enabledCommands: ["bigolens.showLog", "bigolens.restart", "bigolens.repair"] };
    this.item.name = "Big-O Lens";
    this.item.text = `$(${icon}) Big-O: ${summary}`;
    this.item.tooltip = tooltip;
    this.item.command = remedy ?? "bigolens.showLog";
    this.item.backgroundColor = remedy ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
