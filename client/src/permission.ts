/** The questions before any code runs. The server keeps the answers, outside the workspace. */

import { extensions, type QuickPickItem, Uri, window } from "vscode";
import type { Interpreter, Permission } from "./protocol";
import type { Server } from "./server";

const BROWSE = { label: "$(folder-opened) Another interpreter…" };
const FORBID = { label: "$(circle-slash) Do not run code here", detail: "Measure Function will ask again" };

interface PythonExtension {
  environments: {
    getActiveEnvironmentPath(resource: Uri): unknown;
    resolveEnvironment(path: unknown): Promise<{ executable: { uri?: Uri } } | undefined>;
  };
}

/** Asks what has not been answered yet. False if the user declines. */
export async function isPermitted(server: Server, uri: string, needsPython: boolean): Promise<boolean> {
  const permission = await server.execute("measurePermission", { uri });
  if (!permission.allowed && !(await consents(permission))) return false;
  if (needsPython && !permission.python) return chooseInterpreter(server, uri, permission, true);
  if (!permission.allowed) await server.execute("allowMeasuring", { uri, allow: true, quiet: true });
  return true;
}

export async function changePermission(server: Server, uri: string): Promise<void> {
  const permission = await server.execute("measurePermission", { uri });
  if (permission.allowed || (await consents(permission))) await chooseInterpreter(server, uri, permission, false);
}

export async function allowsIo(refusal: string): Promise<boolean> {
  const question = "Let this code use files, the network and other processes?";
  const detail =
    `${refusal}\n\nMeasuring calls it many times, on made-up inputs. ` +
    "Whatever it writes, deletes or sends will really happen, each time.";
  return (await window.showWarningMessage(question, { modal: true, detail }, "Allow for This Run")) !== undefined;
}

async function consents({ folder, whatRuns }: Permission): Promise<boolean> {
  const question = `May Big-O Lens run code in “${folder}” when you ask it to measure a function?`;
  const detail = `${whatRuns}\n\n“Choose What Measuring May Run” changes your answer.`;
  return (await window.showWarningMessage(question, { modal: true, detail }, "Allow")) !== undefined;
}

async function chooseInterpreter(server: Server, uri: string, permission: Permission, quiet: boolean) {
  const picked = await window.showQuickPick(interpreterItems(uri, permission), {
    title: `Python for measuring in “${permission.folder}”`,
    placeHolder: "Choose the one that has the packages your code imports",
    matchOnDetail: true,
    ignoreFocusOut: true,
  });
  if (picked === FORBID) {
    await server.execute("allowMeasuring", { uri, allow: false });
    return false;
  }
  const python = picked === BROWSE ? await browse() : picked?.detail;
  if (python) await server.execute("allowMeasuring", { uri, allow: true, python, quiet });
  return python !== undefined;
}

async function browse(): Promise<string | undefined> {
  return (await window.showOpenDialog({ title: "Python for measuring", openLabel: "Use" }))?.[0]?.fsPath;
}

async function interpreterItems(uri: string, { interpreters, python }: Permission): Promise<QuickPickItem[]> {
  const earlier = python ? [{ title: "Your earlier choice", path: python }] : [];
  const all = [...(await selectedInPythonExtension(uri)), ...interpreters, ...earlier];
  const items = all
    .filter(({ path }, index) => all.findIndex((each) => each.path === path) === index)
    .map(({ title, path }) => ({ label: title, detail: path, description: path === python ? "in use" : undefined }));
  return [...items, BROWSE, FORBID];
}

/** A workspace's settings can steer this, so it is only ever offered, with its path in view. */
async function selectedInPythonExtension(uri: string): Promise<Interpreter[]> {
  try {
    const api = await extensions.getExtension<PythonExtension>("ms-python.python")?.activate();
    const selected = await api?.environments.resolveEnvironment(
      api.environments.getActiveEnvironmentPath(Uri.parse(uri)),
    );
    const path = selected?.executable.uri?.fsPath;
    return path ? [{ title: "Selected in the Python extension", path }] : [];
  } catch {
    return []; // Its fault is no reason to withhold the other choices.
  }
}
