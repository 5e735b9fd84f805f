"""The chains in plain Python, each fault of a real implementation behind a switch.

Every fault keeps the degrees. They exist to show that the tests of uniformity can see them.
"""

import random
from itertools import permutations

RETRIES = 50


class PlainChain:
    """A set of (source, target) edges; if undirected, each in both directions."""

    def __init__(self, case, fault=None):
        self.kind, self.fault, self.random = case["kind"], fault, random.Random(1)
        self.edges = {tuple(edge) for edge in case["edges"]}
        self.edges |= self.mirrored(self.edges)
        self.nodes = sorted({source for source, _ in self.edges})

    def mirrored(self, edges):
        return {(b, a) for a, b in edges} if self.kind == "undirected" else set()

    def replace(self, old, new):
        self.edges = (self.edges - old - self.mirrored(old)) | new | self.mirrored(new)

    def neighbors(self, node):
        return {target for source, target in self.edges if source == node}

    def switch(self):
        edges = sorted(self.edges)
        for _ in range(RETRIES if self.fault == "counts only successes" else 1):
            draw = self.random.sample if self.fault == "distinct edges" else self.random.choices
            (a, x), (b, y) = draw(edges, k=2)
            if a != y and b != x and not {(a, y), (b, x)} & self.edges:
                return self.replace({(a, x), (b, y)}, {(a, y), (b, x)})
        return None

    def trade(self, a, b, lists):
        kept = set() if self.fault == "deals the traders" else {a, b}
        of_a, of_b = lists[a] - lists[b] - kept, lists[b] - lists[a] - kept
        pool = sorted(of_a | of_b)
        for _ in range(RETRIES if self.fault == "reshuffles until a change" else 1):
            to_a = set(self.random.sample(pool, len(of_a)))
            if to_a != of_a:
                break
        old = {(a, x) for x in of_a} | {(b, x) for x in of_b}
        self.replace(old, {(a if x in to_a else b, x) for x in pool})

    def global_round(self):
        lists = {node: self.neighbors(node) for node in self.nodes}
        order = self.random.sample(self.nodes, len(self.nodes))
        if self.fault == "pairs by neighbours":
            first = order[0]
            order.sort(key=lambda node: (node != first, len(lists[node] & lists[first])))
        if self.fault == "pairs only the nearest degrees":
            order.sort(key=lambda node: len(lists[node]))
        for a, b in zip(order[::2], order[1::2], strict=False):
            if self.fault != "misses earlier trades":
                lists |= {a: self.neighbors(a), b: self.neighbors(b)}
            self.trade(a, b, lists)

    def turn_a_cycle(self):
        a, b, c = self.random.choice(list(permutations(self.nodes, 3)))
        cycle, reverse = {(a, b), (b, c), (c, a)}, {(b, a), (c, b), (a, c)}
        if cycle <= self.edges and not reverse & self.edges:
            self.replace(cycle, reverse)

    def sample(self, method, rounds):
        for _ in range(rounds):
            if method == "es":
                # One switch a round, so that an odd number of rounds is an odd number of steps.
                self.switch()
            else:
                self.global_round()
            if self.kind == "directed" and self.fault != "never turns a cycle":
                self.turn_a_cycle()
        return [edge for edge in self.edges if self.kind != "undirected" or edge[0] <= edge[1]]
