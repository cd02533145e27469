# outcome: freed
"""The constructor replaces the class's list with one of its own before anything joins it."""

import weakref


class Team:
    members = []

    def __init__(self):
        self.members = []


class Player:
    def __init__(self, team: Team):
        team.members.append(self)


def scenario():
    team = Team()
    player = Player(team)
    assert team.members == [player] and not Team.members
    return weakref.ref(player)
