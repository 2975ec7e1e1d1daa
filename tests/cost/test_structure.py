import grimp

LARGEST_CIRCLE = 4


def test_no_more_than_a_handful_of_files_import_one_another():
    graph = grimp.build_graph("bigolens", cache_dir=None)
    reached = {module: graph.find_upstream_modules(module) for module in graph.find_descendants("bigolens.cost")}
    for module, imported in reached.items():
        circle = {module} | {other for other in imported if module in reached.get(other, ())}
        assert len(circle) <= LARGEST_CIRCLE, sorted(circle)
