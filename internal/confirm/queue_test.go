package confirm

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"unleak/internal/report"
)

// drain walks what the queue gives, each at a cost, and tells the fate of each snapshot.
func drain(q *queue, snapshots []*snapshot, cost, now time.Duration) string {
	fates := map[*snapshot]string{}
	q.skip = func(s *snapshot, reason string) {
		fates[s] = map[string]string{"": "dropped", overBudget: "skipped", tooMany: "crowded"}[reason]
	}
	for _, s := range snapshots {
		s.copy, fates[s] = &os.Process{}, "waits"
		q.add(s)
	}
	for s := q.next(now); s != nil; s = q.next(now) {
		fates[s], q.spent = "walked", q.spent+cost
		s.of.walked, s.of.cost, s.of.blocks = s.of.walked+1, cost, 1
	}
	var told []string
	for _, s := range snapshots {
		told = append(told, fates[s])
	}
	return strings.Join(told, " ")
}

func TestQueue(t *testing.T) {
	const cheap, dear = time.Millisecond, 900 * time.Millisecond
	for _, c := range []struct {
		name, reasons string
		rise          int64
		cost, now     time.Duration
		gated         bool
		want          string
	}{
		{"one alone waits", "growth", 0, cheap, time.Second, false, "waits"},
		{"but not for ever", "growth", 0, cheap, mostWait, false, "walked"},
		{"no more growth by exit", "growth exit", mib, cheap, 0, false, "dropped dropped"},
		{"more growth by exit", "growth exit", leastRise, cheap, 0, false, "walked walked"},
		{"a request does not wait", "request", 0, dear, 0, false, "walked"},
		{"within budget", "growth growth growth exit", nextStep, cheap, 0, false, "walked walked walked walked"},
		{"the newest waits for the budget", "growth growth growth", nextStep, dear, 0, false, "walked skipped waits"},
		{"which grows with the run", "growth growth growth", nextStep, dear, 18 * time.Second, false, "walked walked walked"},
		{"the last with the locals", "growth growth growth exit", nextStep, dear, 0, false, "walked skipped walked skipped"},
		{"the gate needs the end", "growth growth growth exit", nextStep, dear, 0, true, "walked skipped walked walked"},
	} {
		p := &process{}
		var snapshots []*snapshot
		for reason := range strings.FieldsSeq(c.reasons) {
			snapshots = append(snapshots, &snapshot{of: p, reason: reason, rise: c.rise})
		}
		if got := drain(&queue{gated: c.gated}, snapshots, c.cost, c.now); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestOneLoadCostsNoWalk(t *testing.T) {
	var q queue
	p := &process{}
	for _, want := range []string{"dropped", "walked"} {
		p.took(0)
		if got := drain(&q, []*snapshot{{of: p, reason: onGrowth}}, 0, mostWait); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMostOfTheGrowthIsNotLeftOut(t *testing.T) {
	for resident, want := range map[int64]string{250 * mib: "skipped", 300 * mib: "walked"} {
		p := &process{walked: 2}
		p.seen.Snapshots = []report.Snapshot{{Reading: report.Reading{Resident: 100 * mib}}, {Reading: report.Reading{Resident: 200 * mib}}}
		late := &snapshot{of: p, reason: onGrowth, reading: report.Reading{Resident: resident}}
		if got := drain(&queue{spent: time.Hour}, []*snapshot{late}, 0, mostWait); got != want {
			t.Errorf("with %d MiB: %s, want %s", resident/mib, got, want)
		}
	}
}

func TestWorkersThatComeAndGoShareOneBudget(t *testing.T) {
	var q queue
	var got []string
	for number := range allowances + 2 {
		p := &process{number: number, ended: true}
		got = append(got, drain(&q, []*snapshot{{of: p, reason: onGrowth}, {of: p, reason: onGrowth}}, time.Second, 0))
	}
	if want := "[walked walked walked walked walked walked walked walked skipped dropped skipped dropped]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestFewCopiesWaitAtOnce(t *testing.T) {
	p := &process{}
	var snapshots []*snapshot
	for range mostWaiting + 2 {
		snapshots = append(snapshots, &snapshot{of: p, reason: onGrowth})
	}
	if got := drain(&queue{}, snapshots, 0, 0); got != "walked crowded crowded"+strings.Repeat(" walked", mostWaiting-1) {
		t.Errorf("got %s", got)
	}
}

func TestDropLone(t *testing.T) {
	for _, c := range []struct {
		reasons       string
		walked, wants int
	}{{"growth", 0, 0}, {"growth", 1, 1}, {"request", 0, 1}, {"growth time", 0, 2}} {
		p, q := &process{walked: c.walked}, &queue{skip: func(*snapshot, string) {}}
		for reason := range strings.FieldsSeq(c.reasons) {
			q.add(&snapshot{of: p, reason: reason, copy: &os.Process{}})
		}
		if q.dropLone(p); len(q.waiting) != c.wants {
			t.Errorf("%s after %d walks: %d wait, want %d", c.reasons, c.walked, len(q.waiting), c.wants)
		}
	}
}
