# outcome: freed
"""The recursive function takes all of its data as parameters."""

import weakref


def reachable(graph, start):
    def visit(graph, node, seen):
        if node not in seen:
            seen.add(node)
            for neighbour in graph[node]:
                visit(graph, neighbour, seen)
        return seen

    return visit(graph, start, set())


def scenario():
    seen = reachable({1: [2], 2: [1]}, 1)
    assert seen == {1, 2}
    return weakref.ref(seen)
