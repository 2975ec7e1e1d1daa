import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import { Breakdown } from "./breakdown";
import { toPlace } from "./followed";
import { HotspotsView } from "./hotspots/view";
import { correctEstimate, labelAlgorithm } from "./labels";
import { Measurer, requireTrust } from "./measure";
import { Panel, RUN_ACTION } from "./panel";
import { changePermission } from "./permission";
import type { Place } from "./protocol";
import { reviewLabels } from "./review";
import { LANGUAGES, withoutLinks } from "./server";
import { offer, Session } from "./session";
import { SECTION } from "./settings";

let active: Session | undefined;

/** A lens or a code action passes its place; the context menu passes a Uri, and the palette nothing. */
function placeOf(argument?: Place | Uri): Place {
  if (argument && !(argument instanceof Uri)) return { uri: argument.uri, range: argument.range };
  const editor = window.activeTextEditor;
  if (!editor) throw new Error("Put the cursor in a function first.");
  return toPlace(editor.document, editor.selection);
}

async function inFolder(run: (uri: string) => Promise<unknown>): Promise<void> {
  const [first, second] = workspace.workspaceFolders ?? [];
  if (!first) throw new Error("Open a folder first: labels and retrained models belong to one.");
  const folder = second ? await window.showWorkspaceFolderPick() : first;
  if (folder) await run(folder.uri.toString());
}

/** A notification is cut off at 1,000 characters. */
function fitted(report: string): string {
  const main = report.split("\n").filter((line) => !line.startsWith("Not used:"));
  const text = report.length > 1000 ? [...main, "The log has the whole report."].join("\n") : report;
  return withoutLinks(text);
}

export function activate(context: ExtensionContext): void {
  void commands.executeCommand("setContext", `${SECTION}.languages`, LANGUAGES);
  const log = window.createOutputChannel("Big-O Lens", { log: true });
  const session = new Session(context, log);
  const { server } = session;
  const panel = new Panel(Uri.joinPath(context.extensionUri, "client", "media"));
  const breakdown = new Breakdown(server, panel);
  const hotspots = new HotspotsView(server, context.workspaceState);
  const measurer = new Measurer(server, panel, breakdown);
  active = session;

  async function allowMeasuring(): Promise<void> {
    requireTrust();
    const file = window.activeTextEditor?.document.uri;
    const change = (uri: string) => changePermission(server, uri);
    await (file?.scheme === "file" ? change(file.toString()) : inFolder(change));
  }

  /** Waits for the server, and shows why a command could not be carried out. */
  function register<Argument>(command: string, run: (argument: Argument) => Promise<unknown>) {
    return commands.registerCommand(command, async (argument) => {
      try {
        await session.settled();
        await run(argument);
      } catch (error) {
        void window.showWarningMessage(withoutLinks((error as Error).message));
      }
    });
  }

  async function retrain(): Promise<void> {
    if (!session.has("model")) return session.explainNoModel("Retraining");
    await inFolder(async (uri) => {
      const { message, outOfDate } = await server.executeWithProgress("Retraining the model", "retrain", {
        uri,
        quiet: true,
      });
      log.info(message);
      const review = outOfDate ? { "Review Labels": "bigolens.reviewLabels" } : {};
      // With a button, the notification shows the whole report instead of its first line.
      await offer(window.showInformationMessage, fitted(message), { ...review, "Show Log": "bigolens.showLog" });
    });
  }

  const serverCommands: Record<string, (argument?: Place | Uri) => Promise<unknown>> = {
    estimate: (at) => breakdown.show(placeOf(at)),
    measure: (at) => measurer.measure(placeOf(at)),
    allowMeasuring,
    correctEstimate: (at) => correctEstimate(server, placeOf(at)),
    labelAlgorithm: (at) => labelAlgorithm(server, placeOf(at)),
    keepLabel: (at) => server.execute("keepLabel", placeOf(at)),
    reviewLabels: () => inFolder((uri) => reviewLabels(server, uri)),
    removeLabel: (at) => server.execute("removeLabel", placeOf(at)),
    analyzeWorkspace: () => hotspots.analyse(),
    retrain,
    resetModel: () => inFolder((uri) => server.execute("resetModel", { uri })),
    clearCache: () => server.execute("clearCache", {}),
  };

  context.subscriptions.push(
    log,
    panel,
    breakdown,
    hotspots,
    ...Object.entries(serverCommands).map(([name, run]) => register(`${SECTION}.${name}`, run)),
    register(RUN_ACTION, (id: number) => panel.runAction(id)),
    commands.registerCommand("bigolens.restart", () => session.open()),
    commands.registerCommand("bigolens.setUp", () => session.setUp()),
    commands.registerCommand("bigolens.repair", () => session.setUp(true)),
    commands.registerCommand("bigolens.showLog", () => log.show(true)),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("bigolens.serverPath")) await session.open();
      else if (change.affectsConfiguration(SECTION)) await session.applySettings();
    }),
  );
  void session.open();
}

export async function deactivate(): Promise<void> {
  await active?.close();
}
