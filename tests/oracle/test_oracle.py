from .comparison import compare


def test_derived_bounds_agree_with_counted_operations():
    results = [compare(seed) for seed in range(40)]
    assert [str(each) for each in results if each.outcome == "disagrees"] == []
    assert sum(each.outcome == "agrees" for each in results) >= 36
