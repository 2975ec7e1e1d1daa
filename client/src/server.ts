/** The connection to the language server. */

import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import {
  type CancellationToken,
  commands,
  EventEmitter,
  type LogOutputChannel,
  ProgressLocation,
  window,
} from "vscode";
import {
  DidChangeConfigurationNotification,
  type Executable,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  WorkDoneProgress,
  WorkDoneProgressCancelNotification,
} from "vscode-languageclient/node";
import { activationEvents } from "../../package.json";
import {
  COMMAND_PREFIX,
  type Commands,
  type Hotspots,
  hotspotsNotification,
  type ServerStatus,
  statusNotification,
} from "./protocol";
import { SECTION } from "./settings";

export const LANGUAGES = activationEvents.map((event) => event.replace("onLanguage:", ""));
const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
/** The extension has a richer interface for each of these, and keeps the last two out of Restricted Mode. */
const TAKEN_OVER = ["estimate", "correctEstimate", "labelAlgorithm", "measure", "allowMeasuring"].map(
  (name) => COMMAND_PREFIX + name,
);

/** With `quiet`, the server does not announce the outcome. */
type Argument<Name extends keyof Commands> = Commands[Name][0] & { quiet?: boolean };

export interface ServerHost {
  log: LogOutputChannel;
  settings(): object;
  onStatus(status: ServerStatus): void;
  /** The server could not start, or crashed too often to be started again. */
  onFailure(): void;
}

/** One failed start would raise three notifications; the host shows one that says what to do. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** A notification makes a link of `[a](b)`, which a name in the user's code could hold. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

function logLines(input: Readable, log: LogOutputChannel): void {
  createInterface({ input }).on("line", (line) => log.info(line));
}

function request(name: string, argument: object) {
  return { command: COMMAND_PREFIX + name, arguments: [argument] };
}

export class Server {
  private client?: LanguageClient;
  private readonly started = new EventEmitter<void>();
  private readonly hotspots = new EventEmitter<Hotspots>();
  private readonly newResults = new EventEmitter<void>();
  /** Also after a crash. */
  readonly onStarted = this.started.event;
  readonly onHotspots = this.hotspots.event;
  /** The server has the lenses asked for again when imports, the model or a label have changed a result. */
  readonly onNewResults = this.newResults.event;

  constructor(private readonly host: ServerHost) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  async start(executable: Executable): Promise<void> {
    const { log, settings, onStatus, onFailure } = this.host;
    await this.stop();
    log.info(`Starting ${executable.command} ${executable.args?.join(" ")}`);
    const client = new QuietClient(SECTION, "Big-O Lens", executable, {
      documentSelector: SCHEMES.flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      stdioOptions: { stdout: logLines, stderr: logLines },
      initializationOptions: settings,
      initializationFailedHandler: () => false,
      middleware: {
        // Left to itself, the library would send the section as it stands, with any model that a workspace names.
        workspace: {
          configuration: ({ items }) => items.map(() => settings()),
          didChangeConfiguration: () => this.sendSettings(),
        },
        provideCodeLenses: (document, token, next) => {
          this.newResults.fire();
          return next(document, token);
        },
        executeCommand: (command, args, next) =>
          TAKEN_OVER.includes(command)
            ? commands.executeCommand(command.replace(COMMAND_PREFIX, `${SECTION}.`), ...args)
            : next(command, args),
      },
    });
    this.client = client;
    const fail = () => {
      if (this.client !== client) return;
      this.client = undefined;
      onFailure();
    };
    client.onNotification(statusNotification, onStatus);
    client.onNotification(hotspotsNotification, (found) => this.hotspots.fire(found));
    client.onDidChangeState(({ newState }) => newState === State.Running && this.started.fire());
    // The client passes through Stopped on its way to restarting a crashed server.
    client.onDidChangeState(() => setTimeout(() => client.state === State.Stopped && fail(), 1000));
    await client.start().catch(fail);
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.host.log.warn(String(error)));
  }

  async sendSettings(): Promise<void> {
    if (!this.isRunning) return;
    const settings = { [SECTION]: this.host.settings() };
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }

  async execute<Name extends keyof Commands>(
    name: Name,
    argument: Argument<Name>,
    cancellation?: CancellationToken,
  ): Promise<Commands[Name][1]> {
    return this.running().sendRequest(ExecuteCommandRequest.type, request(name, argument), cancellation);
  }

  /** Shows a notification with Cancel, which the library's own progress would hide behind the status bar. */
  async executeWithProgress<Name extends keyof Commands>(
    title: string,
    name: Name,
    argument: Argument<Name>,
  ): Promise<Commands[Name][1]> {
    const client = this.running();
    const token = randomUUID();
    const options = { location: ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    return window.withProgress(options, async (progress, cancellation) => {
      let shown = 0;
      const listener = client.onProgress(WorkDoneProgress.type, token, (update) => {
        if (update.kind !== "report") return;
        const { message, percentage = shown } = update;
        progress.report({ message, increment: percentage - shown });
        shown = percentage;
      });
      cancellation.onCancellationRequested(() =>
        client.sendNotification(WorkDoneProgressCancelNotification.type, { token }),
      );
      return client
        .sendRequest(ExecuteCommandRequest.type, { ...request(name, argument), workDoneToken: token })
        .finally(() => listener.dispose());
    });
  }

  private running(): LanguageClient {
    if (!this.client) throw new Error('The server is not running. Run "Big-O Lens: Set Up".');
    return this.client;
  }
}
