"""The first file of each case is the importer."""

import pytest

NODE = {"Node.java": "class Node {}"}
BASE = {"Base.java": "class Base { static class Node {} }"}
IN_P = "package p; class Node {}"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"A.java": "class A extends Base {}"} | NODE | BASE, "Base.java"),
        (
            {"A.java": "class A extends Base {}", "Base.java": "class Base { private class Node {} }"} | NODE,
            "Node.java",
        ),
        ({"A.java": "class A { class Inner extends Base {} }"} | NODE | BASE, None),
        ({"A.java": "class A {}"} | NODE | BASE, "Node.java"),
        (
            {
                "A.java": "import p.*; import q.*;",
                "p/Node.java": IN_P,
                "q/Node.java": "package q; public class Node {}",
            },
            "q/Node.java",
        ),
        ({"one/p/A.java": "package p;", "two/p/Node.java": IN_P}, None),
        ({"one/p/A.java": "package p;", "two/p/Node.java": IN_P, "pom.xml": ""}, "two/p/Node.java"),
        ({"src/main/java11/p/A.java": "package p;", "src/main/java/p/Node.java": IN_P}, "src/main/java/p/Node.java"),
        ({"src/main/p/A.java": "package p;", "src/test/p/Node.java": IN_P}, None),
        ({"src/test/p/A.java": "package p;", "src/main/p/Node.java": IN_P}, "src/main/p/Node.java"),
    ],
)
def test_which_class_a_name_means(project, files, expected):
    assert project.write(files).home(next(iter(files)), "Node") == expected


@pytest.mark.parametrize(("modifier", "expected"), [("static", "p/B.java p/C.java"), ("", "p/C.java")])
def test_static_imports_are_overloads_of_each_other(project, modifier, expected):
    files = {
        "A.java": "import static p.B.*; import static p.C.*;",
        "p/B.java": f"package p; public class B {{ public {modifier} void f(int x) {{}} }}",
        "p/C.java": "package p; public class C { public static void f(int[] xs) {} }",
    }
    assert project.write(files).home("A.java") == expected
