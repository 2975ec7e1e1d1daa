"""The drivers of the timed languages. The growths here differ by a whole degree, which a busy machine does not hide."""

import pytest

TYPESCRIPT = """
import type { Unused } from "./types";
import { has } from "./lib";
enum Mode { First = 1, Second }
interface Row { id: number; tags: string[] }
export default class Table<T> implements Iterable<T> {
  private readonly mode?: Mode = Mode.Second;
  constructor(private ids: number[]) {}
  known(rows: Row[]): Row[] { return rows.filter((row): boolean => has(this.ids, -row.id as number)!); }
}
"""
JAVASCRIPT = """
const memo = new Map();
function ways(n) { if (n < 2) return 1;
  if (!memo.has(n)) memo.set(n, (ways(n - 1) + ways(n - 2)) % 7); return memo.get(n); }
function count(head) { let n = 0; for (; head; head = head.next) n += head.val & 1; console.log(n); return n; }
const make = (n) => [{ rows: Array.from({ length: n }, () => Array(n).fill(1)) }];
exports.total = (sheet) => sheet.rows.flat().reduce((a, b) => a + b, 0);
"""
JAVA = """
package shop;
import java.util.*;
public class Orders {
    record Order(int id, String name) {}
    private int same(int[] ids) { return 0; }
    private int same(List<Order> orders) {
        int count = 0;
        for (Order a : orders) for (Order b : orders) if (Ids.match(a.id(), b.id())) count++;
        return count;
    }
}
"""
CPP = """
#include <memory>
#include <vector>
namespace shop {
struct Node { int key; std::unique_ptr<Node> left, right; Node(int key) : key(key) {} };
long size(const Node* node) { return node ? 1 + size(node->left.get()) + size(node->right.get()) : 0; }
class Trees {
    template <class T> long sizes(const Node* root, std::vector<T> xs, int unused = 0) {
        long total = 0;
        for (T x : xs) total += size(x % 2 ? root : root->left.get());
        return total;
    }
};
}
int main() { return 1; }
"""


def test_typescript_across_files(measurer):
    measurer.write("lib/index.ts", 'export * from "./has.js";')
    measurer.write("lib/has.ts", "export const has = <T,>(xs: readonly T[], x: T) => xs.some((y) => y === x);")
    found = measurer.result(measurer.write("table.ts", TYPESCRIPT), "Table.known")
    assert (found["method"], found["time"]["growth"], found["space"]["growth"]) == ("timed", "n^2", None)


def test_what_the_function_does_not_need_may_fail_to_load(measurer):
    library = """
    import tint from "not-installed";
    export const width = navigator.width, red = tint("red");
    export class Shape extends tint.Base { static pen = new tint.Pen(); }
    export const sum = (xs: number[]) => xs.reduce((a, b) => a + b, 0);
    """
    measurer.write("lib.ts", library)
    measurer.write("a.ts", 'import { sum } from "./lib";\nconst f = (xs: number[]) => xs.map(() => sum(xs));')
    found = measurer.result("a.ts", "f")
    assert found["time"]["growth"] == "n^2" and "not-installed" in found["notes"][0]
    measurer.write("b.ts", "JSON.parse('{');\nconst f = (n: number) => n;")
    assert "loading b.ts threw SyntaxError" in measurer.failure("b.ts", "f")


def test_cpp_lambda_that_calls_itself_and_a_generator(measurer):
    code = """
    struct Solution { int depth(vector<int>& up) {
        auto climb = [&](this auto&& climb, int at) -> int { return at ? 1 + climb(up[at]) : 0; };
        int most = 0;
        for (int at = 0; at < up.size(); at++) most = max(most, climb(at));
        return most;
    } };
    auto make(int n) { vector<int> up(n); iota(up.begin() + 1, up.end(), 0); return make_tuple(up); }
    """
    found = measurer.result(measurer.write("a.cpp", code), "depth", "--generator", "make")
    assert found["time"]["growth"] == "n^2"


def test_javascript(measurer):
    measurer.write("a.js", JAVASCRIPT)
    found = measurer.result("a.js", "count")
    assert (found["verdict"], found["time"]["growth"], found["time"]["alternatives"]) == ("agrees", "n", ["n log n"])
    assert measurer.result("a.js", "total", "--generator", "make")["time"]["growth"] == "n^2"


def test_a_global_memo_starts_empty_at_each_call(measurer):
    points = measurer.result(measurer.write("a.js", JAVASCRIPT), "ways")["points"]
    assert points[-1]["seconds"] > 20 * min(each["seconds"] for each in points)


def test_timings_do_not_claim_a_logarithm(measurer):
    measurer.write("a.js", "/** @param {number[]} xs */\nconst f = (xs) => xs.sort((a, b) => a - b);")
    found = measurer.result("a.js", "f")
    assert found["verdict"] == "inconclusive" and "cannot tell n from n log n" in found["reason"]


def test_java_overload_in_a_package(measurer):
    measurer.write(
        "src/shop/Ids.java", "package shop; class Ids { static boolean match(int a, int b) { return a == b; } }"
    )
    assert "Orders.same@7" in measurer.failure(measurer.write("src/shop/Orders.java", JAVA), "Orders.same")
    found = measurer.result("src/shop/Orders.java", "shop.Orders.same@7")
    assert (found["verdict"], found["time"]["growth"]) == ("agrees", "n^2")


def test_java_from_a_judge(measurer):
    code = "class Solution { List<Integer> all(ListNode h) { var out = new ArrayList<Integer>();"
    measurer.write("1. Two.java", code + " for (; h != null; h = h.next) out.add(h.val); return out; } }")
    assert measurer.result("1. Two.java", "Solution.all")["time"]["growth"] == "n"


def test_cpp_private_template_in_a_namespace(measurer):
    assert measurer.result(measurer.write("a.cpp", CPP), "shop::Trees::sizes")["time"]["growth"] == "n^2"


def test_c_pointer_with_its_length(measurer):
    code = """
    #include <stdlib.h>
    long inversions(const int* xs, int n) {
        long count = 0;
        free(malloc(1));
        for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) count += xs[j] > xs[i];
        return count;
    }
    """
    assert measurer.result(measurer.write("a.c", code), "inversions")["time"]["growth"] == "n^2"


@pytest.mark.parametrize(
    ("name", "code", "tool"),
    [
        ("a.js", "function f(n) { return n - 1; }", "Node.js"),
        ("A.java", "class A { int f(int n) { return n; } }", "JDK"),
        ("a.cpp", "int f(int n) { return n; }", "g++"),
    ],
)
def test_a_missing_tool_is_named(measurer, name, code, tool):
    assert tool in measurer.failure(measurer.write(name, code), "f", PATH="", JAVA_HOME="", CXX="")
