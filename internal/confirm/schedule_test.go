package confirm

import (
	"slices"
	"testing"
	"time"
)

const mib = 1 << 20

// steps returns the growth, in MiB, at which a gauge that rises by one at a time has its snapshots.
func steps(s *schedule, g *gauge, most int64) (at []int64) {
	for grown := range most {
		if g.read((100 + grown) * mib); s.due(0) == onGrowth {
			s.took(0)
			at = append(at, grown)
		}
	}
	return at
}

func TestSnapshotsThinOutAsMemoryGrows(t *testing.T) {
	var host, cuda, gated schedule
	want := []int64{12, 36, 63, 111, 195}
	if got := steps(&host, &host.host, 200); !slices.Equal(got, want) {
		t.Errorf("host: %v", got)
	}
	if got := steps(&cuda, &cuda.cuda, 200); !slices.Equal(got, want) {
		t.Errorf("CUDA: %v", got)
	}
	gated.gate = 20 * mib
	if got := steps(&gated, &gated.host, 21); !slices.Equal(got, []int64{5, 10, 15, 20}) {
		t.Errorf("with a gate: %v", got)
	}
}

func TestImportsAreNoGrowth(t *testing.T) {
	var s schedule
	s.host.read(10 * mib)
	s.host.read(90 * mib)
	s.imported(0)
	if got := steps(&s, &s.host, 30); !slices.Equal(got, []int64{2, 26}) {
		t.Errorf("got %v", got)
	}
}

func TestSnapshotsByTime(t *testing.T) {
	for _, c := range []struct {
		name      string
		taken     int
		rise      int64
		unsettled bool
		now       time.Duration
		due       bool
	}{
		{"no growth yet", 0, 11, false, time.Hour, false},
		{"flat", 2, 0, false, time.Hour, false},
		{"flat after growth", 2, 0, true, 13 * time.Second, true},
		{"too soon", 2, 0, true, 12 * time.Second, false},
		{"slow growth", 2, 1, false, 13 * time.Second, true},
		{"a little after the first", 1, 2, false, 13 * time.Second, false},
		{"a little, long after the first", 1, 2, false, time.Minute, true},
	} {
		s := schedule{taken: c.taken, last: 10 * time.Second, unsettled: c.unsettled, restarted: true}
		s.host.read(0)
		if s.host.read(c.rise * mib); (s.due(c.now) == onTime) != c.due {
			t.Errorf("%s: due for %q", c.name, s.due(c.now))
		}
	}
}

func TestTheRestOfALoadIsNoGrowth(t *testing.T) {
	for _, c := range []struct {
		name  string
		lasts time.Duration
		gate  int64
		due   bool
	}{
		{"over at once", 200 * time.Millisecond, 0, false},
		{"gradual", 1500 * time.Millisecond, 0, true},
		{"with a gate", 200 * time.Millisecond, 100 * mib, true},
	} {
		s := schedule{gate: c.gate}
		s.host.read(0)
		s.took(0)
		due := false
		for now := time.Duration(0); now < 5*time.Second; now += slowTick {
			s.host.read(16 * mib * int64(min(now, c.lasts)) / int64(c.lasts))
			s.settle(now)
			due = due || s.due(now) != ""
		}
		if due != c.due {
			t.Errorf("%s: due is %t", c.name, due)
		}
	}
}
