"""Kadane's algorithm six times, for a course that has its own name for it."""


def first(values):
    best = run = values[0]
    for value in values[1:]:
        run = max(value, run + value)
        best = max(best, run)
    return best


def second(gains):
    top, here = 0, 0
    for i in range(len(gains)):
        here = max(0, here + gains[i])
        top = max(top, here)
    return top


def third(changes):
    record = streak = 0
    for change in changes:
        streak = max(streak, 0) + change
        record = max(streak, record)
    return record


def fourth(xs):
    ending, overall = xs[0], xs[0]
    for i in range(1, len(xs)):
        ending = max(xs[i], ending + xs[i])
        overall = max(overall, ending)
    return overall


def fifth(profits):
    most = recent = 0
    for profit in profits:
        recent = max(recent + profit, 0)
        most = max(most, recent)
    return most


def unseen(numbers):
    current = 0
    largest = numbers[0]
    for number in numbers:
        current = max(current + number, number)
        largest = max(largest, current)
    return largest
