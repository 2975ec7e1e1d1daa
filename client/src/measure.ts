/** Measure Function: the steps before a run, and the section of the breakdown that shows what came of it. */

import { Uri, window, workspace } from "vscode";
import type { Breakdown } from "./breakdown";
import { escaped, prose, rendered } from "./html";
import type { Action, Panel } from "./panel";
import { allowsIo, isPermitted } from "./permission";
import { plot } from "./plot";
import type { MeasureChoices, Measured, MeasureOptions, NamedFunction, NotMeasured, Place } from "./protocol";
import type { Server } from "./server";

const GENERATOR_HELP = "A generator is your own function that takes a size n and returns the arguments for a call";

interface Run {
  subject: NamedFunction;
  options: MeasureOptions;
  /** The file as it was run. */
  text: string;
}

export function requireTrust(): void {
  if (workspace.isTrusted) return;
  throw new Error('Measuring runs your code, so it is off in Restricted Mode. See "Manage Workspace Trust".');
}

export class Measurer {
  /** What the user last chose for each function, for as long as the window is open. */
  private readonly options = new Map<string, MeasureOptions>();

  constructor(
    private readonly server: Server,
    private readonly panel: Panel,
    private readonly breakdown: Breakdown,
  ) {
    breakdown.measure = (subject) => this.measure(subject);
  }

  async measure(at: Place | NamedFunction, changes: MeasureOptions = {}, allowIo = false): Promise<void> {
    requireTrust();
    const document = await workspace.openTextDocument(Uri.parse(at.uri));
    const choices = await this.server.execute("measureChoices", at);
    // By name from here on, since a formatter may move the lines as the file is saved.
    const subject = { uri: at.uri, function: choices.function };
    if (!(await isPermitted(this.server, at.uri, choices.language === "python"))) return;
    if (document.isDirty && !(await document.save())) throw new Error("The file could not be saved, so nothing ran.");

    const id = JSON.stringify(subject);
    const options = { ...this.options.get(id), ...changes };
    this.options.set(id, options);
    const run = { subject, options, text: document.getText() };
    const argument = { ...subject, ...options, allowIo, quiet: true };
    const outcome = await this.server.executeWithProgress(`Measuring ${subject.function[0]}`, "measure", argument);
    if (outcome.state === "measured") await this.showResult(run, outcome);
    else if (outcome.state !== "cancelled") await this.showFailure(run, outcome);
  }

  private async showResult(measured: Run, found: Measured, remark = ""): Promise<void> {
    const { subject, options, text } = measured;
    const { measurement, texts, label } = found;
    const actions = [this.again(subject), this.otherSize(subject), this.otherInputs(subject)];
    if (label) {
      const run = async () => {
        const argument = { ...subject, label: label.name, version: label.version, quiet: true };
        const { message } = await this.server.execute("correctEstimate", argument);
        await this.showResult(measured, { ...found, label: null }, message);
      };
      // A faster result may only mean that no input met the worst case.
      actions.unshift({ title: `Save ${label.title} as Label`, run, isMain: measurement.verdict === "slower" });
    }
    const top = `${inputs(options)}
      <div class="verdict ${measurement.verdict}">${rendered(texts.verdict)}</div>
      <div class="beside">${plot(found)}<div>${rendered(texts.facts)}</div></div>
      ${remark && `<p role="status"><strong>${escaped(remark)}</strong></p>`}`;
    await this.breakdown.showMeasurement(
      subject,
      text,
      () => top + this.panel.buttons(actions) + rendered(texts.details),
    );
  }

  private async showFailure({ subject, options, text }: Run, failure: NotMeasured): Promise<void> {
    const isRefused = failure.state === "refused";
    const paragraphs = (isRefused ? failure.message : failure.reason)
      .split("\n")
      .map((line) => `<p class="reason">${prose(line)}</p>`);
    const top = `${inputs(options)}
      <div class="verdict failed"><p><strong>Could not be measured.</strong></p></div>
      ${paragraphs.join("")}`;
    const remedy = isRefused
      ? this.withIo(subject, failure)
      : { ...this.otherInputs(subject), isMain: failure.needsGenerator };
    await this.breakdown.showMeasurement(subject, text, () => top + this.panel.buttons([remedy, this.again(subject)]));
  }

  /** Behind a button: a question that opened by itself could be answered by an Enter meant for the editor. */
  private withIo(subject: NamedFunction, refusal: NotMeasured): Action {
    const run = async () => {
      if (await allowsIo(refusal.message)) await this.measure(subject, {}, true);
    };
    return { title: "Allow Files, Network and Processes…", run };
  }

  private again(subject: NamedFunction): Action {
    return { title: "Measure Again", run: () => this.measure(subject) };
  }

  private otherSize(subject: NamedFunction): Action {
    const run = async () => {
      const at = await askSize();
      if (at) await this.measure(subject, { at });
    };
    return { title: "Time at Another Size…", run };
  }

  private otherInputs(subject: NamedFunction): Action {
    const run = async () => {
      await workspace.openTextDocument(Uri.parse(subject.uri));
      const chosen = await pickGenerator(await this.server.execute("measureChoices", subject));
      if (chosen) await this.measure(subject, chosen);
    };
    return { title: "Choose a Generator…", run };
  }
}

function inputs({ generator }: MeasureOptions): string {
  return generator ? `<p>On inputs from <code>${escaped(generator)}</code>.</p>` : "";
}

async function askSize(): Promise<number | undefined> {
  const sizeOf = (text: string) => Number(text.replace(/[\s,_]/g, "").replace(/^10\^/, "1e"));
  const isSize = (size: number) => Number.isSafeInteger(size) && size > 0;
  const typed = await window.showInputBox({
    title: "Time at Another Size",
    prompt: "The n for which to work out the time. The function is measured again.",
    placeHolder: "1,000,000 or 10^6",
    validateInput: (text) => (isSize(sizeOf(text)) ? undefined : "Type a whole number, such as 1,000,000 or 10^6."),
  });
  return typed === undefined ? undefined : sizeOf(typed);
}

async function pickGenerator({ generators }: MeasureChoices): Promise<MeasureOptions | undefined> {
  const named = { label: "$(edit) Name a function…", description: "in this file or another", alwaysShow: true };
  const guessed = { label: "$(wand) No generator", description: "guess the inputs" };
  const items = [...generators.map((label) => ({ label })), named, guessed];
  const picked = await window.showQuickPick(items, { title: "Choose a Generator", placeHolder: GENERATOR_HELP });
  if (picked === guessed) return { generator: undefined };
  if (picked !== named) return picked && { generator: picked.label };
  const typed = await window.showInputBox({
    title: "Choose a Generator",
    prompt: `${GENERATOR_HELP}. If it is in another file, put that file's path in the folder first.`,
    placeHolder: "make, or tests/inputs.py:make",
  });
  return typed?.trim() ? { generator: typed.trim() } : undefined;
}
