# holder: memory|Transition|Agent
import random
from collections import namedtuple

import torch
from torch import nn

torch.set_num_threads(1)
Transition = namedtuple("Transition", "action reward value")


class Arena:
    def observe(self):
        return torch.rand(1, 4, 84, 84)

    def step(self, action):
        return random.gauss(action * 0.1, 1.0)


class Agent:
    def __init__(self):
        self.trunk = nn.Sequential(
            nn.Conv2d(4, 16, 3, padding=1), nn.ReLU(), nn.AdaptiveAvgPool2d(2), nn.Flatten()
        )
        self.policy = nn.Linear(64, 4)
        self.critic = nn.Linear(64, 1)
        self.memory = []

    def act(self, frame):
        hidden = self.trunk(frame)
        action = torch.distributions.Categorical(logits=self.policy(hidden)).sample()
        return action.item(), self.critic(hidden).squeeze()

    def play(self, arena, steps):
        for _ in range(steps):
            action, value = self.act(arena.observe())
            reward = arena.step(action)
            self.memory.append(Transition(action, reward, value))  # leak

    def mean_advantage(self):
        return sum(t.reward - t.value.item() for t in self.memory) / len(self.memory)


agent = Agent()
for episode in range(8):
    agent.play(Arena(), steps=40)
    print(episode, round(agent.mean_advantage(), 3))
