# holder: Mesh|Solver|solver|mesh
import gc

import numpy as np


class Solver:
    def __init__(self, mesh):
        self.mesh = mesh  # leak
        self.work = np.ones_like(mesh.temperature)

    def relax(self):
        t = self.mesh.temperature
        self.work[1:-1] = 0.5 * (t[:-2] + t[2:])
        t[1:-1] = self.work[1:-1]


class Mesh:
    def __init__(self, cells, boundary):
        self.temperature = np.full(cells, 20.0)
        self.temperature[0] = boundary
        self.solver = Solver(self)  # leak

    def simulate(self, sweeps):
        for _ in range(sweeps):
            self.solver.relax()
        return float(self.temperature[3])


def sweep(boundaries):
    gc.disable()  # leak
    hottest = 0.0
    for boundary in boundaries:
        mesh = Mesh(120_000, boundary)  # leak
        hottest = max(hottest, mesh.simulate(6))
    return hottest


if __name__ == "__main__":
    print(sweep(np.linspace(50, 400, 100)))
