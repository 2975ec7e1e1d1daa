"""Programs to mutate: the acceptance cases, and one per language that is dense with syntax."""

import tomllib
from pathlib import Path

CASES = tomllib.loads((Path(__file__).parent / "cases.toml").read_text("utf-8"))["case"]

DENSE = {
    "python": '''import heapq as h
LIMIT = 10
seen = {x: 1 for x in range(LIMIT)}  # é


class Bag(Base):
    """A bag."""
    size: int = 0

    def __init__(self, items: list[int] | None = None, *rest, **named):
        self.items, self.size = list(items), 0
        # counted later

    @property
    def total(self):
        def add(a, b=lambda: 1):
            return a + b
        return sum(add(x, 1) for x in self.items if 0 < x <= LIMIT)

    async def drain(self):
        global LIMIT
        with open(f"{self.size!r}") as file:
            while (line := await file.read()) not in seen:
                LIMIT += 1
        match line:
            case [a, *b] if a:
                yield from b[1:]
            case _:
                try:
                    del self.items[0]
                except KeyError as error:
                    raise


for x in Bag().items:
    print(x)
''',
    "java": """package shop;
import java.util.*;
public class Bag<T> extends Base implements Sized {
    static final int LIMIT = 10; // é
    private int[] counts = new int[LIMIT];
    static { for (int i = 0; i < LIMIT; i++) total += i; }
    Bag(int n, String... rest) {
        super(n);
        counts = new int[n];
    }
    @Override
    public int size() {
        int size = switch (counts.length) { case 0, 1 -> 1; default -> { yield size(); } };
        outer: for (int a : counts) { do { if (a > 'x') continue outer; } while (--a > 0); }
        /* sorted */
        try (var in = open()) { items.sort((a, b) -> a - b); } catch (Exception e) { throw e; }
        return items.stream().map(String::length).count() > 0 ? size : -1;
    }
    record Pair(int a, int b) {}
    enum Kind { A, B }
}
""",
    "tsx": """import React, { useMemo as memo } from "react";
type Row = { cells: number[] };
export class Bag<T> extends Base {
  items: T[] = []; // é
  constructor(private size: number, ...rest: T[]) {
    super();
    this.items = [...rest];
  }
  find = (key?: T) => {
    return this.items.indexOf(key!);
  };
}
export default function Table({ rows, limit = 3 }: { rows: Row[] }) {
  const [first, , third] = rows;
  function* cells() { for (const row of rows) yield* row.cells; }
  /* shown */
  switch (rows.length) { case 0: return null; case 1: limit++; default: break; }
  return <ul title={`${limit}`}>{rows.map((row) => <li {...row}>{row?.cells[0]}</li>)}</ul>;
}
""",
    "javascript": """const { join } = require("path");
function Stack(items) {
  this.items = items || [];
}
Stack.prototype.top = function () {
  var last = this.items.length - 1; // é
  for (var key in this.items) { if (key === last) break; }
  return this.items[last];
};
const tools = { twice(x) { return x * 2; }, name: /a+/g };
module.exports = { Stack, walk: function visit(node) { return node && visit(node.next); } };
""",
    "cpp": """#include "bag.h"
#define LIMIT 10
using Row = std::vector<int>;
namespace shop {
template <class T> struct Bag : Base {
  Bag(int n = 1) : Base(n), rows(n) {
    size = n; // é
  }
  int total() const;
  virtual void clear() = 0;
  std::vector<Row> rows;
  int size = 0, marks[LIMIT];
};
int Other::total(const Row& row, int* out) {
  Row copy(row), fixed{1, 2};
  auto add = [&, k = 2](int x) -> int { return x + k; };
  for (auto& [a, b] : pairs) { if (int c = add(a); c) *out += std::max(c, b); }
  /* read */
  switch (row.size()) { case 0: cin >> size; break; default: delete[] out; }
  return static_cast<int>(copy[0]);
}
}
""",
}

PROGRAMS = [*DENSE.items(), *((case["language"], case["code"]) for case in CASES)]
PROGRAMS.append(("cpp", "#define rep(i, n) for (int i = 0; i < n; i++)\nint f(int n) {\n  rep(i, n) g(i);\n}\n"))

_PIECES = ["(", ")", "{", "}", "[", '"', '"""', "/*", "#", "\n", "\n\n", "    ", ":", ";", ",", ".", "=", "x", "1", "é"]


def mutated(text, random):
    """One edit of the kind that typing, deleting or pasting makes."""
    lines = text.splitlines(keepends=True) or [""]
    at, row = random.randrange(len(text) + 1), random.randrange(len(lines))
    match random.randrange(6):
        case 0:
            return text[:at] + random.choice(_PIECES) + text[at:]
        case 1:
            return text[:at] + text[at + random.choice([1, 1, 3, 10]) :]
        case 2:
            return "".join(lines[:row] + lines[row + 1 :])
        case 3:
            return "".join(lines[: row + 1] + lines[row:])
        case 4:
            return "".join([*lines[:row], random.choice(lines), *lines[row:]])
    words = text.split() or [""]
    return text.replace(random.choice(words), random.choice(words), 1)
