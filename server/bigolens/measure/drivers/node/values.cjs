// Builds JavaScript values from the plain data of inputs/making.py.

const PLAIN = ["integer", "real", "truth", "character", "text"];

/** The classes that online judges define. */
class ListNode {
  constructor(val = 0, next = null) {
    this.val = val;
    this.next = next;
  }
}

class TreeNode {
  constructor(val = 0, left = null, right = null) {
    this.val = val;
    this.left = left;
    this.right = right;
  }
}

function build(kind, data, module) {
  const [form, parts, name] = kind;
  if (PLAIN.includes(form)) return name === "bigint" ? BigInt(data) : data;
  if (form === "function") return (first, second) => (typeof second === "number" ? first - second : first);
  if (form === "tuple") return parts.map((part, at) => build(part, data[at], module));
  if (form === "record" || form === "nodes") return records(kind, form === "nodes" ? data : [data], module)[0];
  if (parts.length === 2) {
    const pairs = data.map(([key, value]) => [build(parts[0], key, module), build(parts[1], value, module)]);
    return name.endsWith("Map") ? new Map(pairs) : Object.fromEntries(pairs);
  }
  const isPlain = PLAIN.includes(parts[0][0]) && parts[0][2] !== "bigint";
  const items = isPlain ? data.slice() : data.map((each) => build(parts[0], each, module));
  if (form === "set") return new Set(items);
  return /\d+(Clamped)?Array$/.test(name) ? globalThis[name].from(items) : items;
}

function records([, parts, name, fields], data, module) {
  const owner = name && name !== "dict" ? module.named(name) : undefined;
  const made = data.map(() => (owner?.name === name ? Object.create(owner.prototype) : {}));
  fields.forEach((field, column) => {
    const part = parts[column];
    made.forEach((record, row) => {
      const value = data[row][field];
      if (part[0] === "link") record[field] = made[value] ?? null;
      else record[field] = part[0] === "links" ? value.map((at) => made[at]) : build(part, value, module);
    });
  });
  return made;
}

module.exports = { build, ListNode, TreeNode };
