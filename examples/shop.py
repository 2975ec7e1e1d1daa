"""Order keeping for a small shop."""


def find_order(order_ids: list[int], wanted: int) -> int:
    low, high = 0, len(order_ids) - 1
    while low <= high:
        middle = (low + high) // 2
        if order_ids[middle] == wanted:
            return middle
        if order_ids[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    return -1


def unpaid(orders: list[int], payments: list[tuple[int, float]]) -> list[int]:
    paid = [order for order, _ in payments]
    return [order for order in orders if order not in paid]


def best_sellers(sold: list[str]) -> list[str]:
    counts: dict[str, int] = {}
    for product in sold:
        counts[product] = counts.get(product, 0) + 1
    return sorted(counts, key=lambda product: -counts[product])
