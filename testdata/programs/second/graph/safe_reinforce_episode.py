import torch
import torch.nn as nn
from torch.distributions import Categorical


class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(4, 64), nn.ReLU(), nn.Linear(64, 2))
        self.saved_log_probs = []
        self.rewards = []

    def forward(self, x):
        return Categorical(logits=self.net(x))


policy = Policy()
optimizer = torch.optim.Adam(policy.parameters(), lr=1e-2)


def select_action(state):
    dist = policy(state)
    action = dist.sample()
    policy.saved_log_probs.append(dist.log_prob(action))
    return action.item()


def finish_episode(gamma=0.99):
    ret, loss = 0.0, 0
    for log_prob, reward in zip(reversed(policy.saved_log_probs), reversed(policy.rewards)):
        ret = reward + gamma * ret
        loss = loss - log_prob * ret
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    del policy.rewards[:]
    del policy.saved_log_probs[:]


for episode in range(40):
    for t in range(30):
        state = torch.randn(4)
        policy.rewards.append(float(select_action(state) == int(state[0] > 0)))
    finish_episode()
