/** The pickers that label a function for retraining. */

import { type QuickPickItem, window } from "vscode";
import type { Choice, Place } from "./protocol";
import type { Server } from "./server";

type Item = QuickPickItem & { name: string };

const NEW_NAME: Item = { name: "", label: "$(add) New name…", alwaysShow: true };

async function choicesAt(server: Server, place: Place) {
  const [current, choices] = await Promise.all([
    server.execute("estimate", { ...place, quiet: true }),
    server.execute("labelChoices", { uri: place.uri, quiet: true }),
  ]);
  return { current, ...choices };
}

export async function correctEstimate(server: Server, place: Place): Promise<void> {
  const { current, classes } = await choicesAt(server, place);
  const items = classes.map(({ name, title }) => ({
    name,
    label: title,
    description: name === current.class ? `${name} · shown now` : name,
  }));
  const picked = await window.showQuickPick(items, {
    title: "Correct This Estimate",
    placeHolder: "The function's worst-case time",
    matchOnDescription: true,
  });
  if (picked) await server.execute("correctEstimate", { ...place, label: picked.name });
}

export async function labelAlgorithm(server: Server, place: Place): Promise<void> {
  const { current, algorithms } = await choicesAt(server, place);
  const picked = await pickAlgorithms(algorithms, current.algorithms);
  if (picked) await server.execute("labelAlgorithm", { ...place, algorithms: picked });
}

async function pickAlgorithms(choices: Choice[], current: string[]): Promise<string[] | undefined> {
  const items: Item[] = choices
    .map(({ name, title }) => ({ name, label: title, picked: current.includes(name) }))
    .sort((first, second) => Number(second.picked) - Number(first.picked));
  const picked = await window.showQuickPick([NEW_NAME, ...items], {
    title: "Label Algorithm",
    placeHolder: "Tick every algorithm that the function uses, or none",
    canPickMany: true,
  });
  const names = picked?.filter((item) => item !== NEW_NAME).map(({ name }) => name);
  if (!names || !picked?.includes(NEW_NAME)) return names;
  const typed = await window.showInputBox({
    title: "Label Algorithm",
    prompt: "The new algorithm's name. Give it to about ten functions, then retrain.",
    validateInput: (text) => (text.trim() ? undefined : "Type a name."),
  });
  return typed ? [...names, typed.trim()] : undefined;
}
