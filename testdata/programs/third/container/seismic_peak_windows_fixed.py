import numpy as np

RATE = 200
HALF_WINDOW = 50


def load_trace(station, hour):
    rng = np.random.default_rng(station * 100 + hour)
    trace = rng.random(RATE * 1200) - 0.5
    trace[rng.integers(1000, trace.size - 1000)] += 12.0
    return trace


def strongest_event(trace):
    peak = int(np.abs(trace).argmax())
    window = trace[peak - HALF_WINDOW:peak + HALF_WINDOW].copy()
    return peak / RATE, window


def survey(stations):
    events = []
    for station in stations:
        for hour in range(24):
            onset, window = strongest_event(load_trace(station, hour))
            events.append({"station": station, "onset": onset, "waveform": window})
    return events


if __name__ == "__main__":
    catalog = survey(range(4))
    template = np.mean([event["waveform"] for event in catalog], axis=0)
    print(len(catalog), "events, template peak", template.max().round(2))
