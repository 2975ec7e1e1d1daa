/** A breakdown as HTML: its trees of time and space, what an estimate rests on, and its findings. */

import { element, escaped, prose } from "./html";
import type { Action, Panel } from "./panel";
import type { Account, Explained, Finding, Fix, Level, Part, SourcePlace } from "./protocol";

/** What the page's links do. */
export interface PageActions {
  open(place: SourcePlace): Promise<void>;
  explain(callee: SourcePlace): Promise<void>;
  apply(fix: Fix): Promise<void>;
}

const STAR = '<span class="star" role="img" aria-label="gives the bound">★</span>';
const BAR_WIDTH = 90;

export class Page {
  constructor(
    private readonly panel: Panel,
    private readonly actions: PageActions,
  ) {}

  /** `remark` is HTML that goes under the heading. */
  breakdown({ name, title, tree, findings }: Explained, remark: string, buttons: Action[]): string {
    const head = `<header><h2>${escaped(name)}</h2><p class="title">${escaped(title)}</p></header>${remark}`;
    if (!tree) return head;
    const timeLetters = Object.entries(tree.time.letters);
    const spaceLetters = Object.entries(tree.space.letters).filter(([one, size]) => tree.time.letters[one] !== size);
    const assumptions = tree.assumptions.map((text) => `<li>${prose(text)}</li>`);
    return [
      head,
      this.account("Time", tree.time, timeLetters, `${name}/time`),
      this.account("Space", tree.space, spaceLetters, `${name}/space`),
      section("The estimate rests on", element("ul", "plain", tree.grounds.map((one) => this.ground(one)).join(""))),
      section("Assumptions", element("ul", "plain", assumptions.join(""))),
      section("Findings", findings.map((finding) => this.finding(finding)).join("")),
      this.panel.buttons(buttons),
    ].join("");
  }

  private account(name: string, account: Account, letters: [string, string][], key: string): string {
    const meanings = letters.map(
      ([one, size]) => `<li><var>${escaped(one)}</var> = <code>${escaped(size)}</code></li>`,
    );
    const hasFigures = account.parts.some((part) => part.cost);
    const column = name === "Time" ? "cost in the whole call" : "held at once, besides the inputs";
    const tree = this.parts(account.parts, key);
    // Without figures, the conclusion says why there are none, which is best known first.
    const conclusion = element("p", "conclusion", prose(account.conclusion));
    return `<section class="${name.toLowerCase()}">
      <h3>${name} <span class="formula">${escaped(account.bound)}</span></h3>
      ${element("ul", "letters", meanings.join(""))}
      ${hasFigures ? `<p class="key"><span>${STAR} gives the bound</span><span>${column}</span></p>` : ""}
      ${hasFigures ? tree + conclusion : conclusion + tree}
    </section>`;
  }

  private parts(parts: Part[], parentKey: string, parentPlace?: SourcePlace | null): string {
    const leaders = parts.filter((part) => part.is_dominant).length;
    const items = parts.map((part, at) => {
      const twins = parts.slice(0, at).filter((other) => other.text === part.text).length;
      const before = at ? parts[at - 1] : undefined;
      // Two parts on one line show it once, unless the parts inside the first have come between.
      const shownLine = before ? (before.parts.length ? null : before.place) : parentPlace;
      // A callee starts closed where the caller's own code costs as much.
      const isOpen = part.cost ? part.is_dominant && (!part.callee || leaders === 1) : !part.callee;
      return this.part(part, `${parentKey}/${part.text}#${twins}`, isOpen, shownLine);
    });
    return element("ul", "tree", items.join(""));
  }

  private part(part: Part, key: string, isOpen: boolean, shownLine?: SourcePlace | null): string {
    const guess = part.is_guess ? ' <span class="guess">guess</span>' : "";
    const head = `<div class="row">
        ${element("span", "cost", (part.is_dominant ? STAR : "") + escaped(part.cost))}
        <span class="what">${prose(part.text)}${guess} ${element("span", "count", escaped(part.count))}</span>
      </div>
      ${part.place && !isSameLine(part.place, shownLine) ? this.source(part.place) : ""}
      ${element("p", "equation", escaped(part.equation))}
      ${element("p", "why", part.reasons.map(prose).join(" "))}
      ${levels(part.levels)}`;
    const { callee } = part;
    const own = callee && { title: `Explain ${callee.text} by itself`, run: () => this.actions.explain(callee) };
    const inside = this.parts(part.parts, key, part.place) + (own ? `<p class="own">${this.panel.link(own)}</p>` : "");
    const classes = part.is_dominant ? "dominant" : part.cost ? "minor" : "free";
    if (!part.parts.length) return `<li class="${classes}"><div class="head">${head}${inside}</div></li>`;
    return `<li class="${classes}"><details data-key="${escaped(key)}" ${isOpen ? "open" : ""}>
      <summary class="head">${head}</summary>${inside}</details></li>`;
  }

  private source(place: SourcePlace): string {
    return `<div class="source">${this.placeLink(place)}<code>${escaped(place.text)}</code></div>`;
  }

  private placeLink(place: SourcePlace): string {
    return this.panel.link({ title: place.name, run: () => this.actions.open(place) });
  }

  private ground({ text, count, place }: Part): string {
    return `<li>${prose(text)} ${element("span", "count", escaped(count))}${place ? this.source(place) : ""}</li>`;
  }

  private finding({ severity, place, fixes }: Finding): string {
    const buttons = fixes.map((fix, at) => ({ title: fix.title, run: () => this.actions.apply(fix), isMain: !at }));
    return `<div class="finding ${escaped(severity)}">
      <p>${this.placeLink(place)}: ${prose(place.text)}</p>${this.panel.buttons(buttons)}</div>`;
  }
}

export function section(title: string, content: string, id = ""): string {
  return content && `<section ${id && `id="${id}"`}><h3>${title}</h3>${content}</section>`;
}

function isSameLine(place: SourcePlace, other?: SourcePlace | null): boolean {
  return place.uri === other?.uri && place.range.start.line === other.range.start.line;
}

/** The recursion tree, a row for each level. The bars show at a glance which levels hold the work. */
function levels(rows: Level[]): string {
  if (!rows.length) return "";
  const cells = rows.map(({ level, calls, size, work, share }) => {
    const bar = `<svg width="${BAR_WIDTH}" height="8" aria-hidden="true">
      <rect width="${Math.max(2, Math.round(share * BAR_WIDTH))}" height="8" rx="2"/></svg>`;
    return `<tr>${[level, calls, size, work].map((text) => `<td>${escaped(text)}</td>`).join("")}<td>${bar}</td></tr>`;
  });
  cells.splice(-1, 0, '<tr class="gap"><td>⋮</td></tr>');
  const head = ["level", "calls", "size", "work"].map((name) => `<th>${name}</th>`).join("");
  return `<table class="levels"><tr>${head}</tr>${cells.join("")}</table>`;
}
