"""Objects of the findings' class leak, but through a chain that no finding names."""
import functools
import logging
import os


class Node:
    def __init__(self, wired):
        if wired:
            self.step = self.run
            logging.getLogger("node").addHandler(logging.StreamHandler(self))

    def run(self):
        pass

    @functools.cache
    def plan(self):
        return 1


def scenario():
    node = Node(os.getpid() < 0)
    exec("node.peers = [node.run]; vars(os).setdefault('kept', []).append(Node(False))")
