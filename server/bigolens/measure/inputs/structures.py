"""How edges, intervals and nodes are joined in each order."""

from random import Random
from typing import Any

from bigolens.measure.inputs.kinds import Form, Kind
from bigolens.measure.inputs.shapes import Order

_BACKWARD = frozenset(("prev", "previous", "parent"))


def parents(order: Order, count: int, random: Random) -> list[int]:
    """For each vertex after the first, an earlier one: a path, a star, a balanced tree or a random one."""
    if order in (Order.RISING, Order.FALLING, Order.NEAR_MATCH):
        return list(range(count - 1))
    if order is Order.LOWEST:
        return [0] * (count - 1)
    if order is Order.ALTERNATING:
        return [(vertex - 1) // 2 for vertex in range(1, count)]
    return [random.randrange(vertex) for vertex in range(1, count)]


def pairs(order: Order, length: int, span: int, is_disjoint: bool, random: Random) -> list[tuple[int, int]]:
    """The lower comes first, as in an interval. Most orders give the edges of a tree, which are one fewer."""
    if order is Order.EQUAL:
        return [(0, span - 1)] * length
    if span < length or length < 2 or (order is Order.RANDOM and not is_disjoint):
        ends = (random.sample(range(span), 2) for _ in range(length))
        return [(min(pair), max(pair)) for pair in ends]
    edges = [(parent, vertex) for vertex, parent in enumerate(parents(order, length, random), 1)]
    return edges[::-1] if order is Order.FALLING else edges


def adjacency(order: Order, count: int, random: Random) -> list[list[int]]:
    """A sparse, connected graph. Rising and alternating ones are directed, and have no cycle."""
    rows: list[list[int]] = [[] for _ in range(count)]
    for vertex, parent in enumerate(parents(order, count, random), 1):
        ends = {parent, random.randrange(vertex)} if order is Order.RANDOM else {parent}
        for end in ends:
            rows[end].append(vertex)
            if order not in (Order.RISING, Order.ALTERNATING):
                rows[vertex].append(end)
    return rows


def linked(
    nodes: list[dict[str, Any]], fields: dict[str, Kind], order: Order, is_search_tree: bool, random: Random
) -> list[dict[str, Any]]:
    """Fills in the links of a list, a binary tree or a tree with any number of children."""
    links = [name for name, kind in fields.items() if kind.form is Form.LINK]
    forward = [name for name in links if name not in _BACKWARD and name != "random"] or links[:1]
    children = next((name for name, kind in fields.items() if kind.form is Form.LINKS), None)
    for node in nodes:
        node |= {name: -1 if name in links else [] for name in fields if name not in node}
    if children:
        joins = [(parent, children) for parent in parents(order, len(nodes), random)]
    elif len(forward) == 1:
        joins = [(parent, forward[0]) for parent in range(len(nodes) - 1)]
    else:
        sides = sorted(forward, key=lambda name: name not in ("left", "right"))[:2]
        joins = _binary(order, len(nodes), sides, is_search_tree, random)
    for child, (parent, name) in enumerate(joins, 1):
        if name == children:
            nodes[parent][name].append(child)
        else:
            nodes[parent][name] = child
        nodes[child].update({back: parent for back in links if back in _BACKWARD and back not in forward})
    if is_search_tree and len(forward) > 1 and not children:
        _number_in_order(nodes, sides, [name for name, kind in fields.items() if kind.form is Form.INTEGER][:1])
    return nodes


def _binary(order: Order, count: int, sides: list[str], is_balanced: bool, random: Random) -> list[tuple[int, str]]:
    if order in (Order.RISING, Order.FALLING, Order.LOWEST, Order.NEAR_MATCH):
        return [(parent, sides[order is Order.RISING]) for parent in range(count - 1)]
    if is_balanced or order is not Order.RANDOM:
        return [((child - 1) // 2, sides[(child - 1) % 2]) for child in range(1, count)]
    free, joins = [(0, side) for side in sides], []
    for child in range(1, count):
        at = random.randrange(len(free))
        joins.append(free[at])
        free[at] = child, sides[0]
        free.append((child, sides[1]))
    return joins


def _number_in_order(nodes: list[dict[str, Any]], sides: list[str], keys: list[str]) -> None:
    def visit(at: int, number: int) -> int:
        if at < 0:
            return number
        number = visit(nodes[at][sides[0]], number)
        nodes[at].update(dict.fromkeys(keys, number))
        return visit(nodes[at][sides[1]], number + 1)

    visit(0, 1)
