package confirm

import "time"

// Why a snapshot is taken. The probe and the report use the same words.
const (
	onGrowth  = "growth"
	onTime    = "time"
	onRequest = "request"
	onSignal  = "signal"
	onCrash   = "out of memory"
	onExit    = "exit"
)

const (
	// The first snapshot comes after firstStep of growth, and each other after nextStep, or three
	// quarters of the growth so far.
	firstStep, nextStep = 12 << 20, 24 << 20
	// A first snapshot is worth comparing after leastRise, and any other after slightRise.
	leastRise, slightRise = 8 << 20, 1 << 20
	// Slow growth, and growth that may have stopped, get a snapshot after leastPause or a fifth of the time so far.
	leastPause = 2 * time.Second
)

// gauge follows one kind of memory.
type gauge struct {
	// base is where growth is counted from, level the reading at the last snapshot, and low the least since.
	base, level, low, now int64
	known                 bool
}

func (g *gauge) read(bytes int64) {
	if !g.known {
		g.base, g.level, g.low, g.known = bytes, bytes, bytes, true
	}
	g.now, g.low = bytes, min(g.low, bytes)
}

// schedule says when a process is due for a snapshot.
type schedule struct {
	host, cuda gauge
	// gate is the growth that fails the run, which the steps have to be fine enough to see, or 0.
	gate int64
	// taken counts the snapshots, of which the last was at last.
	taken int
	last  time.Duration
	// risen is the rise since then, as it was at roseAt. It has not grown much further.
	risen  int64
	roseAt time.Duration
	// unsettled is set while it is not known that the holders have stopped growing.
	unsettled bool
	// restarted is set once a first snapshot has been dropped.
	restarted bool
}

func (s *schedule) step(g gauge) int64 {
	step := int64(firstStep)
	if s.taken > 0 {
		step = max(nextStep, (g.level-g.base)*3/4)
	}
	if s.gate > 0 {
		step = min(step, max(s.gate/4, slightRise))
	}
	return step
}

// rise is how much memory has grown since it was lowest after the last snapshot.
func (s *schedule) rise() int64 { return max(s.host.now-s.host.low, s.cuda.now-s.cuda.low) }

// due returns the reason for a snapshot now, or none.
func (s *schedule) due(now time.Duration) string {
	if s.host.now-s.host.level >= s.step(s.host) || s.cuda.now-s.cuda.level >= s.step(s.cuda) {
		return onGrowth
	}
	enough := int64(slightRise)
	if s.taken == 1 && (now-s.last < mostWait || s.mayRestart()) {
		enough = leastRise
	}
	if s.taken > 0 && now-s.last >= pauseAt(now) && (s.unsettled || s.rise() >= enough) {
		return onTime
	}
	return ""
}

func pauseAt(now time.Duration) time.Duration { return max(leastPause, now/5) }

// settle forgets growth that came right after a first snapshot and then stopped. That is the rest of the load
// which set the snapshot off.
func (s *schedule) settle(now time.Duration) {
	if s.rise() >= s.risen+slightRise {
		s.risen, s.roseAt = s.rise(), now
	}
	if pause := pauseAt(now); s.mayRestart() && s.risen > 0 && now-s.last >= pause && s.roseAt-s.last <= pause/4 {
		s.host.low, s.cuda.low, s.risen = s.host.now, s.cuda.now, 0
	}
}

// mayRestart reports whether a first snapshot that little growth has followed is taken for that of one load, and dropped.
// That happens once, or slow growth would never get a second.
func (s *schedule) mayRestart() bool { return s.taken == 1 && !s.restarted && s.gate == 0 }

// took starts the next step from here.
func (s *schedule) took(now time.Duration) {
	s.taken, s.last, s.risen = s.taken+1, now, 0
	for _, g := range []*gauge{&s.host, &s.cuda} {
		g.base, g.level, g.low = min(g.base, g.now), g.now, g.now
	}
}

// imported takes the last growth of the host's memory for that of imports.
func (s *schedule) imported(now time.Duration) {
	s.last = now
	step := s.step(s.host)
	shift := max(s.host.now-s.host.level-step+min(step, firstStep), 0)
	s.host.base, s.host.level, s.host.low = s.host.base+shift, s.host.level+shift, min(s.host.low+shift, s.host.now)
}
