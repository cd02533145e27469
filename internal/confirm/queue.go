package confirm

import (
	"os"
	"slices"
	"time"

	"unleak/internal/report"
)

// A copy of a process costs little while it only waits, so a snapshot is taken when it is due, and
// whether it is worth a walk is decided later.
const (
	// The walks may take a share of the run, and an allowance for each of the first few processes:
	// so many times the CPU time up to its first snapshot, within bounds. That is mostly the time of
	// its imports, whose objects each walk has to go through.
	share                         = 0.1
	allowances, allowanceTimes    = 4, 3
	leastAllowance, mostAllowance = time.Second, 10 * time.Second
	// A copy waits for a second snapshot, or for the budget, no longer than mostWait.
	mostWait    = 20 * time.Second
	mostWaiting = 12
	// What a walk costs for each block that Python has allocated, in the copy and in unleak.
	timePerBlock, bytesPerBlock = 900 * time.Nanosecond, 250
	// leastAvailable is the memory that snapshots leave alone.
	leastAvailable = 128 << 20
)

// Why a snapshot is skipped.
const (
	overBudget  = "the snapshots had used their share of CPU time"
	tooMany     = "too many snapshots were waiting"
	shortOfRoom = "too little memory was free"
)

// snapshot is a copy of a process that waits to be walked, or a process that is walking itself.
type snapshot struct {
	of           *process
	name, reason string
	// copy is nil if there is none.
	copy    *os.Process
	at      time.Duration
	blocks  int64
	reading report.Reading
	// rise is that of the schedule when it was taken.
	rise   int64
	wishes []string
	// abandoned says why its walk was cut short.
	abandoned string
}

// wanted reports whether someone waits for the snapshot, whatever it costs.
func (s *snapshot) wanted() bool {
	return s.copy == nil || s.reason == onRequest || s.reason == onSignal || s.reason == onCrash
}

// doubles reports whether more growth has come since the last walk than all the walks have covered.
// That can happen only a few times, and to skip it would leave most of the growth without a holder.
func (s *snapshot) doubles() bool {
	walked := s.of.seen.Snapshots
	if len(walked) == 0 {
		return false
	}
	bytes := func(r report.Reading) int64 { return r.Resident + r.CUDA }
	first, last := bytes(walked[0].Reading), bytes(walked[len(walked)-1].Reading)
	return bytes(s.reading)-last >= max(last-first, nextStep)
}

func (s *snapshot) estimate() time.Duration {
	if p := s.of; p.blocks > 0 {
		return time.Duration(float64(p.cost) * max(1, float64(s.blocks)/float64(p.blocks)))
	}
	return time.Duration(s.blocks) * timePerBlock
}

// queue chooses the snapshots to walk.
type queue struct {
	waiting []*snapshot
	spent   time.Duration
	// favoured are the processes that have an allowance.
	favoured []*process
	// gated is set if growth can fail the run, so that the size at the end must be known.
	gated bool
	// skip ends a snapshot. Without a reason it had nothing to show.
	skip func(s *snapshot, reason string)
}

func (q *queue) of(p *process) []*snapshot {
	return slices.DeleteFunc(slices.Clone(q.waiting), func(s *snapshot) bool { return s.of != p })
}

func (q *queue) remove(s *snapshot) *snapshot {
	q.waiting = slices.DeleteFunc(q.waiting, func(other *snapshot) bool { return other == s })
	return s
}

func (q *queue) add(s *snapshot) {
	q.waiting = append(q.waiting, s)
	if len(q.waiting) <= mostWaiting {
		return
	}
	// The first and the last of a process say the most.
	for _, old := range q.waiting {
		if own := q.of(old.of); len(own) > 2 && !own[1].wanted() {
			q.skip(q.remove(own[1]), tooMany)
			return
		}
	}
	if !s.wanted() {
		q.skip(q.remove(s), tooMany)
	}
}

func (q *queue) clear(reason string) {
	for len(q.waiting) > 0 {
		q.skip(q.remove(q.waiting[0]), reason)
	}
}

// dropLone ends the only snapshot of a process that is going to take no other.
func (q *queue) dropLone(p *process) {
	if own := q.of(p); len(own) == 1 && p.walked == 0 && !own[0].wanted() {
		q.skip(q.remove(own[0]), "")
	}
}

// next returns the snapshot to walk now, or nil. Older processes come first, so that workers which
// come and go do not use up the budget of the one that starts them.
func (q *queue) next(now time.Duration) *snapshot {
	heads := slices.Clone(q.waiting)
	slices.SortStableFunc(heads, func(a, b *snapshot) int { return a.of.number - b.of.number })
	saving := false
	for _, s := range heads {
		own := q.of(s.of)
		if len(own) == 0 || own[0] != s {
			continue
		}
		p, later := s.of, own[1:]
		favouring := q.favoured
		if len(favouring) < allowances && !slices.Contains(favouring, p) {
			favouring = append(slices.Clip(favouring), p)
		}
		favoured := slices.Contains(favouring, p)
		fits := !saving && q.spent+s.estimate() <= budget(favouring, now)
		over := p.ended || own[len(own)-1].reason == onExit
		wanted := slices.ContainsFunc(own, (*snapshot).wanted)
		switch {
		case s.wanted():
		case !wanted && q.pointless(s, later):
			q.skip(q.remove(s), "")
			continue
		case p.walked == 0 && len(later) == 0 && now-s.at < mostWait && len(q.waiting) < mostWaiting/2:
			continue
		case p.walked == 0 && len(later) == 0 && p.mayRestart():
			p.taken, p.restarted = 0, true
			q.skip(q.remove(s), "")
			continue
		case fits || p.walked == 0 && len(later) > 0 && (favoured || wanted || q.gated):
		case len(later) > 0 && later[0].reason != onExit:
			q.skip(q.remove(s), overBudget)
			continue
		// Locals are gone at exit, so the snapshot before that is the last to have them.
		case over && (q.gated || favoured && (s.reason != onExit || p.walked < 2)):
		case (over || now-s.at >= mostWait) && favoured && s.doubles():
		case over || now-s.at >= mostWait:
			q.skip(q.remove(s), overBudget)
			continue
		default:
			saving = true
			continue
		}
		q.favoured = favouring
		return q.remove(s)
	}
	return nil
}

func budget(favoured []*process, now time.Duration) time.Duration {
	total := time.Duration(share * float64(now))
	for _, p := range favoured {
		total += min(max(allowanceTimes*p.cpu, leastAllowance), mostAllowance)
	}
	return total
}

// pointless reports whether a snapshot has no other to be compared with, or adds nothing to the last.
func (q *queue) pointless(s *snapshot, later []*snapshot) bool {
	if s.of.walked > 0 {
		return s.reason == onExit && s.rise < slightRise && !s.of.unsettled && !q.gated
	}
	if len(later) == 0 {
		return s.of.ended || s.reason == onExit
	}
	return later[0].reason == onExit && later[0].rise < leastRise && !q.gated
}
