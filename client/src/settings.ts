import { workspace } from "vscode";
import { isolate } from "./setup/programs";

export const SECTION = "bigolens";

/**
 * A path from the user's own settings. The "machine" scope alone is not enough: a workspace could still supply the
 * value nested in an object, as in `"bigolens.model": {"path": …}`.
 */
export function userPath(key: "serverPath" | "pythonPath" | "model.path"): string {
  return workspace.getConfiguration(SECTION).inspect<string>(key)?.globalValue ?? "";
}

export function wantsModel(): boolean {
  return workspace.getConfiguration(SECTION).get("model.enabled", true);
}

/** All workspaces share one PyTorch, so only the user's own setting counts. */
export function wantsGpu(): boolean {
  return workspace.getConfiguration(SECTION).inspect<string>("model.device")?.globalValue !== "cpu";
}

export function serverSettings(canRunModel: boolean): object {
  const settings = workspace.getConfiguration(SECTION);
  return {
    codeLens: settings.get("codeLens"),
    inlayHints: settings.get("inlayHints"),
    diagnostics: settings.get("diagnostics"),
    diagnosticsInHover: true,
    model: { enabled: canRunModel && wantsModel(), device: settings.get("model.device"), path: userPath("model.path") },
  };
}

export function isolatedVariables(): NodeJS.ProcessEnv {
  return isolate(process.env, workspace.workspaceFolders?.map((folder) => folder.uri.fsPath) ?? []);
}
