/** The pickers that label code for retraining. What the user types is used; the server knows the names' spellings. */

import { type QuickPick, type QuickPickItem, window } from "vscode";
import type { Choice, LabelChoices, Place } from "./protocol";
import type { Server } from "./server";

type Item = QuickPickItem & { name: string };

const NEW_NAME: Item = { name: "", label: "$(add) New name…", alwaysShow: true };
const NONE: Item = { name: "no_algorithm", label: "no algorithm", description: "a counter-example" };

/** Stays open until `answer` has one for Enter, or the user leaves. */
function ask<T>(picker: QuickPick<Item>, answer: () => T | undefined): Promise<T | undefined> {
  return new Promise<T | undefined>((resolve) => {
    picker.onDidAccept(() => {
      const found = answer();
      if (found !== undefined) resolve(found);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

/** `O(N^2)`, `n²`, `n**2` and `n*n` are one. */
function plainBound(text: string): string {
  const powers = text.toLowerCase().replace(/[²³ⁿ]/g, "^$&").normalize("NFKC").replace("**", "^");
  const bare = powers.replace(/^\s*~?[oθ]\s*\(|[\s()*·]/g, "").replace("lg", "log");
  return bare.replace(/^n(\d)$/, "n^$1").replace(/^nn+$/, (run) => `n^${run.length}`);
}

export async function correctEstimate(server: Server, place: Place): Promise<void> {
  const choices = await server.execute("labelChoices", { ...place, quiet: true });
  if (choices.isClass) throw new Error("A class has no bound. Put the cursor in one of its methods.");
  const items = choices.classes.map(({ name, title }) => ({
    name,
    label: title,
    description: name === choices.class ? `${name} · shown now` : name,
    alwaysShow: true,
  }));
  // VS Code's own filter is loose, and would take `n` for O(log n).
  const matching = (typed: string) => {
    const text = plainBound(typed);
    const exact = items.filter(({ name, label }) => text === name || text === plainBound(label));
    const spellings = ({ name, label }: Item) => [name, plainBound(label)];
    return exact.length ? exact : items.filter((item) => spellings(item).some((each) => each.startsWith(text)));
  };
  const picker = window.createQuickPick<Item>();
  const title = `Correct This Estimate: ${choices.name}`;
  picker.title = title;
  picker.placeholder = "Its worst-case time, such as n log n";
  picker.items = items;
  picker.activeItems = items.filter(({ name }) => name === choices.class);
  picker.onDidChangeValue((typed) => {
    picker.items = matching(typed);
    picker.title = picker.items.length ? title : `Type one of ${items.map(({ label }) => label).join(", ")}`;
  });
  const label = await ask(picker, () => {
    const offered = matching(picker.value);
    return (offered.length === 1 ? offered[0] : offered.find((item) => picker.selectedItems.includes(item)))?.name;
  });
  if (label) await server.execute("correctEstimate", { ...place, label });
}

export async function labelAlgorithm(server: Server, place: Place): Promise<void> {
  const picked = await pickAlgorithms(await server.execute("labelChoices", { ...place, quiet: true }));
  const algorithms = picked?.names.filter((name) => name !== NEW_NAME.name);
  if (!picked || !algorithms) return;
  if (picked.names.includes(NEW_NAME.name)) {
    const typed = await window.showInputBox({
      title: "Label Algorithm",
      prompt: "The new algorithm's name. Give it to about ten functions, then retrain.",
      value: picked.typed,
      validateInput: (text) => (text.trim() ? undefined : "Type a name."),
    });
    if (!typed) return;
    algorithms.push(typed);
  }
  await server.execute("labelAlgorithm", { ...place, algorithms });
}

function algorithmItems({ algorithms, labelled, found }: LabelChoices): Item[] {
  const rank = ({ name }: Choice) => (labelled.includes(name) ? 0 : found.includes(name) ? 1 : 2);
  const items = [...algorithms]
    .sort((first, second) => rank(first) - rank(second))
    .map((choice) => ({
      name: choice.name,
      label: choice.title,
      description: ["labelled", "found in the code"][rank(choice)],
      // A filter must not hide a tick that Enter will save.
      alwaysShow: labelled.includes(choice.name),
    }));
  return [NEW_NAME, ...items, NONE];
}

function pickAlgorithms(choices: LabelChoices): Promise<{ names: string[]; typed: string } | undefined> {
  const items = algorithmItems(choices);
  const picker = window.createQuickPick<Item>();
  let ticked: readonly Item[] = items.filter(({ name }) => choices.labelled.includes(name));
  const toggled = new Set<Item>();
  /** Text that only served to find a row is no name. */
  let usedFilter = "";

  /** What Enter adds to the ticks: the row that was moved to, the one name that starts so, or the text itself. */
  function entered(): string[] {
    const text = picker.value.trim().toLowerCase();
    const moved = picker.activeItems.find(
      (item) => !toggled.has(item) && (item === NEW_NAME || item.label.includes(text)),
    );
    if (moved) return [moved.name];
    if (!text || picker.value === usedFilter) return [];
    if (text === NONE.label || text === "none") return [NONE.name];
    const [only, another] = items.filter((item) => item !== NONE && item.label.startsWith(text));
    return [only && !another ? only.name : picker.value.trim()];
  }

  function names(): string[] {
    const added = entered();
    const all = [...new Set([...ticked.map(({ name }) => name), ...added])];
    // "No algorithm" overrules the old label, and any name given beside it overrules that.
    const isNone =
      all.includes(NONE.name) && all.every((name) => name === NONE.name || choices.labelled.includes(name));
    return isNone ? [NONE.name] : all.filter((name) => name !== NONE.name);
  }

  function showOutcome(): void {
    const said = names().map((name) => (name === NEW_NAME.name ? "a new name" : name.replaceAll("_", " ")));
    picker.title = `Label ${choices.name}: ${said.length ? `Enter saves ${said.join(", ")}` : "type a name or tick one"}`;
  }

  picker.placeholder = "An algorithm's name, new or from the list";
  picker.canSelectMany = true;
  picker.items = items;
  picker.selectedItems = ticked;
  picker.onDidChangeSelection((now) => {
    for (const item of items.filter((each) => now.includes(each) !== ticked.includes(each))) {
      toggled.add(item);
      if (item === NEW_NAME || (now.includes(item) && !item.alwaysShow)) usedFilter = picker.value;
    }
    ticked = now;
    showOutcome();
  });
  picker.onDidChangeValue(showOutcome);
  picker.onDidChangeActive(showOutcome);
  showOutcome();
  return ask(picker, () => (names().length ? { names: names(), typed: picker.value } : undefined));
}
