# holder: state|StreamScorer|scorer
import torch
import torch.nn as nn

torch.set_num_threads(1)
STATIONS, CHANNELS, WIDTH = 512, 12, 64


class StreamScorer(nn.Module):
    """Scores one reading per station at a time."""

    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(CHANNELS, WIDTH)
        self.readout = nn.Linear(WIDTH, CHANNELS)
        self.state = torch.zeros(STATIONS, WIDTH)

    def forward(self, reading):
        expected = self.readout(self.state)
        self.state = self.cell(reading, self.state)  # leak
        return (expected - reading).abs().mean(dim=1)


def readings(ticks):
    level = torch.zeros(STATIONS, CHANNELS)
    for _ in range(ticks):
        level = 0.9 * level + 0.3 * torch.randn_like(level)
        yield level


def main():
    scorer = StreamScorer().eval()
    alarms = 0
    for tick, reading in enumerate(readings(180)):
        alarms += int((scorer(reading) > 1.0).sum())
        if tick % 60 == 0:
            print("tick", tick, "alarms", alarms)


main()
