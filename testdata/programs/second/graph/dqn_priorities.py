# holder: memory|buffer|agent
import random
from collections import deque, namedtuple

import torch
import torch.nn as nn

Transition = namedtuple("Transition", "state action reward next_state priority")
GAMMA = 0.99


class ReplayMemory(object):
    def __init__(self, capacity):
        self.buffer = deque(maxlen=capacity)

    def push(self, *args):
        self.buffer.append(Transition(*args))  # leak

    def sample(self, n):
        weights = [t.priority.item() + 1e-3 for t in self.buffer]
        return Transition(*zip(*random.choices(self.buffer, weights, k=n)))


class Agent:
    def __init__(self):
        self.q = nn.Sequential(nn.Conv2d(1, 32, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(2), nn.Flatten(), nn.Linear(128, 4))
        self.optimizer = torch.optim.RMSprop(self.q.parameters(), lr=1e-4)
        self.memory = ReplayMemory(100000)

    def act(self, state, eps):
        if random.random() < eps:
            return random.randrange(4)
        return self.q(state).argmax().item()

    def remember(self, state, action, reward, next_state):
        target = reward + GAMMA * self.q(next_state).max()
        td_error = (self.q(state)[0, action] - target).abs()
        self.memory.push(state, action, reward, next_state, td_error)  # leak

    def learn(self):
        batch = self.memory.sample(8)
        with torch.no_grad():
            target = torch.tensor(batch.reward) + GAMMA * self.q(torch.cat(batch.next_state)).max(1)[0]
        value = self.q(torch.cat(batch.state)).gather(1, torch.tensor(batch.action)[:, None]).squeeze(1)
        self.optimizer.zero_grad()
        nn.functional.smooth_l1_loss(value, target).backward()
        self.optimizer.step()


agent = Agent()
state = torch.rand(1, 1, 42, 42)
for t in range(500):
    action = agent.act(state, eps=max(0.1, 1 - t / 300))
    next_state, reward = torch.rand(1, 1, 42, 42), float(action == 2)
    agent.remember(state, action, reward, next_state)
    state = next_state
    if t % 25 == 24:
        agent.learn()
print("done")
