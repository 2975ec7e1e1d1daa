/** The code that the breakdown shows, kept track of through edits. */

import { Range, type TextDocument, type TextDocumentContentChangeEvent } from "vscode";
import type { Estimate, FunctionKey, NamedFunction, Place } from "./protocol";

export function toRange({ start, end }: Place["range"]): Range {
  return new Range(start.line, start.character, end.line, end.character);
}

export function toPlace(document: TextDocument, { start, end }: Range): Place {
  return {
    uri: document.uri.toString(),
    range: {
      start: { line: start.line, character: start.character },
      end: { line: end.line, character: end.character },
    },
  };
}

export class Followed {
  readonly uri: string;
  /** Null for a selection. */
  key: FunctionKey | null;
  /** Offsets of the function's name, or of the selected code; undefined once that has been deleted. */
  private span?: [number, number];

  constructor(document: TextDocument, estimate: Estimate) {
    const { start, end } = toRange(estimate.range);
    this.uri = document.uri.toString();
    this.key = estimate.function;
    this.span = [document.offsetAt(start), document.offsetAt(end)];
  }

  get function(): NamedFunction | undefined {
    return this.key ? { uri: this.uri, function: this.key } : undefined;
  }

  /** For a function, the start of its name, which finds it after it has been renamed. */
  place(document: TextDocument): Place | undefined {
    if (!this.span || (!this.key && this.span[0] === this.span[1])) return undefined;
    const [start, end] = [document.positionAt(this.span[0]), document.positionAt(this.span[1])];
    return toPlace(document, new Range(start, this.key ? start : end));
  }

  /** Text that is typed at either end becomes part of the span. */
  noteEdit({ rangeOffset, rangeLength, range, text }: TextDocumentContentChangeEvent): void {
    if (!this.span) return;
    const [start, end] = this.span;
    const [from, to, growth] = [rangeOffset, rangeOffset + rangeLength, text.length - rangeLength];
    if (from <= start && end <= to && !range.isSingleLine && (this.key || !text)) this.span = undefined;
    else if (from < start && to <= start) this.span = [start + growth, end + growth];
    else if (from <= end) this.span = [Math.min(start, from), Math.max(end, to) + growth];
  }
}
