/** Gets a server running: the one named in settings, else the extension's own, which it offers to install. */

import { mkdirSync } from "node:fs";
import path from "node:path";
import { commands, type ExtensionContext, type LogOutputChannel, ProgressLocation, window } from "vscode";
import type { ServerStatus } from "./protocol";
import { Server } from "./server";
import { isolatedVariables, serverSettings, userPath, wantsGpu, wantsModel } from "./settings";
import { Environment, type Stage } from "./setup/environment";
import { SetUpFailed } from "./setup/failures";
import { thisMachine } from "./setup/torch";
import { describe, type Status, StatusItem } from "./status";

const SET_UP = "bigolens.setUp";
const REPAIR = "bigolens.repair";
const SHOW_LOG = "bigolens.showLog";

const TITLES: Record<Stage, string> = { analysis: "Installing Big-O Lens", model: "Installing PyTorch for Big-O Lens" };
const PROGRESS_LINE = /^\s*(Collecting \S+|Downloading .*|Installing collected packages|Waiting .*)/;
const OFFERS = {
  missing: "Big-O Lens needs a Python environment of its own. Analysis starts after a download of about 3 MB.",
  outdated: "Big-O Lens was updated, and its Python environment needs to follow.",
  interrupted: "The installation of Big-O Lens was interrupted or is damaged. Set it up again to finish.",
};
const NO_PYTORCH = "PyTorch has no build for this system, so Big-O Lens works without its model.";

export class Session {
  readonly server: Server;
  private readonly storage: string;
  private readonly environment: Environment;
  private readonly item = new StatusItem();
  private serverStatus: Status | "starting" | "stopped" = "stopped";
  private installation?: { stage: Stage; abort: AbortController };
  /** Starts and installs run one after another. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    context: ExtensionContext,
    private readonly log: LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    mkdirSync(this.storage, { recursive: true });
    this.environment = new Environment(
      this.storage,
      context.asAbsolutePath("dist/server"),
      thisMachine(isolatedVariables()),
    );
    void this.environment.sweep();
    this.server = new Server({
      log,
      settings: () => serverSettings(this.has("model")),
      onStatus: (status: ServerStatus) => this.setServerStatus(describe(status)),
      onFailure: () => this.reportFailure(),
    });
  }

  has(stage: Stage): boolean {
    return userPath("serverPath") !== "" || this.environment.state(stage) === "ready";
  }

  /** Starts what is installed and offers to install the rest. A model that the user declined is not offered again. */
  async open(): Promise<void> {
    await this.enqueue(() => this.start());
    const stage = this.missingStage();
    const state = stage && this.environment.state(stage);
    if (!state || state === "ready" || state === "unsupported" || this.installation) return;
    if (stage === "model" && state === "missing") return;
    void offer(window.showInformationMessage, `${OFFERS[state]} ${this.outlook()}`.trim(), { "Set Up": SET_UP });
  }

  /** Says why something that needs the model cannot be done, and offers the set-up if that would help. */
  async explainNoModel(what: string): Promise<void> {
    if (this.lacksBuild()) return offer(window.showWarningMessage, `${what} needs the model. ${NO_PYTORCH}`, {});
    const message = `${what} needs PyTorch${this.download()}, which is not installed yet.`;
    await offer(window.showWarningMessage, message, { "Set Up": SET_UP });
  }

  /** Installs what is missing, or with `afresh` everything, and starts the server as soon as it can run. */
  async setUp(afresh = false, acceptsAnyBuild = false): Promise<void> {
    if (afresh) this.installation?.abort.abort();
    else if (this.installation) return;
    const isUsable = await this.enqueue(async () => {
      if (afresh) await this.server.stop();
      const needsInstall = !userPath("serverPath") && (afresh || !this.has("analysis"));
      const isInstalled = !needsInstall || (await this.install("analysis", afresh));
      if (!this.server.isRunning) await this.start();
      return isInstalled;
    });
    if (isUsable && this.missingStage() === "model") await this.install("model", false, acceptsAnyBuild);
    await this.applySettings();
  }

  async applySettings(): Promise<void> {
    if (this.installation?.stage === "model" && !wantsModel()) this.installation.abort.abort();
    await this.server.sendSettings();
    this.refresh();
  }

  async close(): Promise<void> {
    this.installation?.abort.abort();
    await this.server.stop();
    this.item.dispose();
  }

  /** Waits for a start or a first stage that is under way. */
  async settled(): Promise<void> {
    await this.queue;
  }

  private enqueue<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(step);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private missingStage(): Stage | undefined {
    if (!this.has("analysis")) return "analysis";
    return wantsModel() && !this.has("model") && !this.lacksBuild() ? "model" : undefined;
  }

  private lacksBuild(): boolean {
    return !this.has("model") && this.environment.state("model") === "unsupported";
  }

  /** To follow the word "PyTorch". */
  private download(): string {
    const download = this.environment.download(wantsGpu());
    return download ? ` (${download})` : "";
  }

  /** What a set-up would do about the model. */
  private outlook(): string {
    if (!wantsModel()) return "";
    if (this.lacksBuild()) return NO_PYTORCH;
    const download = this.download();
    return download ? `For the model, PyTorch${download} follows in the background.` : "PyTorch is kept.";
  }

  private async start(): Promise<void> {
    await this.server.stop();
    if (!this.has("analysis")) return this.setServerStatus("stopped");
    const named = userPath("serverPath");
    if (named && !path.isAbsolute(named)) return this.reportFailure();
    this.setServerStatus("starting");
    // Neither the working folder nor the variables lead into the workspace, so it cannot shadow an import.
    await this.server.start({
      command: named || this.environment.python,
      args: [...(named ? [] : ["-I", "-m", "bigolens"]), "serve", "--stdio"],
      options: { cwd: this.storage, env: isolatedVariables() },
    });
  }

  private async install(stage: Stage, afresh = false, acceptsAnyBuild = false): Promise<boolean> {
    const abort = new AbortController();
    const installation = { stage, abort };
    this.installation = installation;
    this.refresh();
    const title = TITLES[stage] + (stage === "model" && !acceptsAnyBuild ? this.download() : "");
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    const isInstalled = await window.withProgress(options, async (progress, cancellation) => {
      cancellation.onCancellationRequested(() => abort.abort());
      const onLine = (line: string) => {
        this.log.info(line);
        const message = PROGRESS_LINE.exec(line)?.[1];
        if (message) progress.report({ message });
      };
      const wishes = { basePython: userPath("pythonPath"), wantsGpu: wantsGpu(), acceptsAnyBuild };
      const job = { ...wishes, env: isolatedVariables(), signal: abort.signal, onLine };
      try {
        await this.environment.install(stage, job, afresh);
        return true;
      } catch (error) {
        const remedy = error instanceof SetUpFailed ? error.remedy : "retry";
        const again = () => this.setUp(afresh, acceptsAnyBuild);
        const actions = { ...(remedy === "repair" ? { Repair: REPAIR } : { Retry: again }), "Show Log": SHOW_LOG };
        if (cancellation.isCancellationRequested) {
          await this.environment.abandon(stage);
          void offer(window.showInformationMessage, `${TITLES[stage]} was cancelled.`, actions);
        } else if (remedy === "consent") {
          const agree = { "Download That": () => this.setUp(false, true) };
          void offer(window.showWarningMessage, (error as Error).message, { ...agree, ...actions });
        } else if (!abort.signal.aborted) {
          void offer(window.showErrorMessage, `${TITLES[stage]} failed. ${(error as Error).message}`, actions);
        }
        return false;
      }
    });
    if (this.installation === installation) this.installation = undefined;
    this.refresh();
    return isInstalled;
  }

  private reportFailure(): void {
    this.setServerStatus("stopped");
    const [advice, actions] = userPath("serverPath")
      ? ["The setting bigolens.serverPath must be the absolute path of a working bigolens program.", {}]
      : ["Repairing installs it afresh.", { Repair: REPAIR }];
    const message = `The Big-O Lens server could not be kept running. ${advice}`;
    void offer(window.showErrorMessage, message, { ...actions, "Show Log": SHOW_LOG });
  }

  private setServerStatus(status: Session["serverStatus"]): void {
    this.serverStatus = status;
    this.refresh();
  }

  private refresh(): void {
    this.item.show(this.status());
  }

  private status(): Status {
    if (this.installation) {
      const summary = this.installation.stage === "model" ? "installing PyTorch" : "installing";
      return { icon: "loading~spin", summary, detail: `${TITLES[this.installation.stage]}.` };
    }
    if (!this.has("analysis")) {
      const detail = `Click to install the server. ${this.outlook()}`;
      return { icon: "cloud-download", summary: "set up", detail, remedy: SET_UP };
    }
    if (this.serverStatus === "starting") {
      return { icon: "loading~spin", summary: "starting", detail: "The server is starting." };
    }
    if (this.serverStatus === "stopped") {
      return { icon: "error", summary: "stopped", detail: "The log says why.", remedy: SHOW_LOG };
    }
    if (this.missingStage() === "model") {
      const detail = `Click to install PyTorch${this.download()} for the model, or turn off bigolens.model.enabled.`;
      return { icon: "cloud-download", summary: "analysis only", detail, remedy: SET_UP };
    }
    if (wantsModel() && this.lacksBuild()) {
      return { icon: "dashboard", summary: "analysis only", detail: NO_PYTORCH, isBeyondRepair: true };
    }
    return this.serverStatus;
  }
}

/** Shows a message with a button for each title, and runs the chosen button's command or function. */
export async function offer(
  show: (message: string, ...titles: string[]) => Thenable<string | undefined>,
  message: string,
  actions: Record<string, string | (() => Promise<void>) | undefined>,
): Promise<void> {
  const title = await show(message, ...Object.keys(actions));
  const action = title && actions[title];
  if (action) await (typeof action === "string" ? commands.executeCommand(action) : action());
}
