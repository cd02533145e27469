package confirm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"unleak/internal/heap"
	"unleak/internal/report"
)

const (
	// The processes are polled every briskTick while one is growing, and otherwise after a tenth of the time since, up to slowTick.
	briskTick, slowTick = 10 * time.Millisecond, 50 * time.Millisecond
	// Imports grow a process for seconds, and no snapshot is taken of that.
	importTick = 30 * time.Millisecond
	// grace is how long a process may take to follow the command out, as the resource tracker of multiprocessing does.
	grace = 3 * time.Second
)

// record is a file that the probe wrote. Its name starts with the time, and ends with its kind.
type record struct {
	tally
	PID   int
	Error string
	// These are a start's, and an answer's to a request.
	Copies, Importing bool
	CUDA              *int64
	Reason, Snapshot  string
	Time, Blocks      int64
	CPU               time.Duration
	// Copy is the pid of a snapshot's or a report's copy of the process.
	Copy int
}

// session watches the processes of one command. One goroutine runs it, and others walk and publish.
type session struct {
	Options
	folder string
	began  time.Time
	totals totals
	queue  queue
	// live has the processes that have not ended, and shown those that the report may name.
	live, shown []*process
	count       int
	// early has the bells of processes that are not known yet.
	early   map[bell]time.Duration
	errands errands
	// walking is the snapshot in progress, whose end comes on walked.
	walking *snapshot
	walked  chan walked
	// busyAt is when a process last grew, and roomDue when the free memory, room, is to be looked at again.
	busyAt, roomDue time.Duration
	room            int64
	publisher       *publisher
}

type walked struct {
	seen    seen
	garbage int64
	cost    time.Duration
	err     error
}

func newSession(options Options, folder string) *session {
	s := &session{Options: options, folder: folder, began: time.Now(), totals: newTotals(len(options.Findings)), walked: make(chan walked, 1)}
	s.errands.folder = folder
	s.early = map[bell]time.Duration{}
	s.queue = queue{gated: options.MaxGrowth > 0, skip: s.skip}
	s.publisher = newPublisher(options, folder)
	return s
}

func (s *session) now() time.Duration { return time.Since(s.began) }

func (s *session) find(pid int) *process {
	if i := slices.IndexFunc(s.live, func(p *process) bool { return p.pid == pid }); i >= 0 {
		return s.live[i]
	}
	return nil
}

// step does what is due, and returns how long to wait for the next.
func (s *session) step() time.Duration {
	now := s.now()
	var gone []*process
	for _, p := range s.live {
		if p.ended {
			continue
		}
		if p.poll(s.folder, now) {
			s.busyAt = now
		}
		// What it wrote before it went is read first.
		if p.ended {
			gone, p.ended = append(gone, p), false
		}
		if len(p.wishes) > 0 && now-p.wishedAt > wishPatience {
			s.refuse(p.wishes, fmt.Sprintf("process %d does not answer: it is stopped, or in a long call into C", p.pid))
			p.wishes = nil
		}
	}
	s.read()
	for _, p := range gone {
		s.retire(p)
	}
	s.guardRoom(now)
	s.errands.step(!slices.ContainsFunc(s.live, func(p *process) bool { return !p.fits(s.room) }))
	if s.walking == nil {
		s.startWalk(s.queue.next(now))
	}
	tick := min(max((now-s.busyAt)/10, briskTick), slowTick)
	if s.walking == nil && len(s.live) > 0 && !slices.ContainsFunc(s.live, (*process).pressing) {
		tick = max(tick, importTick)
	}
	return min(tick*time.Duration(1+len(s.live)/8), 5*slowTick)
}

// read takes in the files that have come, in the order of their times.
func (s *session) read() {
	entries, _ := os.ReadDir(filepath.Join(s.folder, inbox)) // Then nothing has come.
	for _, entry := range entries {
		path := filepath.Join(s.folder, inbox, entry.Name())
		kind := strings.TrimPrefix(filepath.Ext(path), ".")
		if kind == "draft" {
			continue
		}
		var r record
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &r)
		}
		os.Remove(path)
		if s.busyAt = s.now(); err != nil {
			s.totals.fail(fmt.Sprintf("cannot read what it saw: %v", err))
			continue
		}
		s.take(kind, strings.TrimSuffix(entry.Name(), "."+kind), r)
	}
}

func (s *session) take(kind, name string, r record) {
	p := s.find(r.PID)
	switch {
	case kind == "start":
		s.start(p, r)
	case kind == "report":
		s.totals.reported++
		s.totals.add(r)
	case kind == "look":
		s.totals.add(r)
	case kind == "sample":
		s.totals.sample(r)
	case kind == "reporter":
		s.errands.add(r.Copy, 0)
	case kind == "looker":
		s.errands.add(r.Copy, r.PID)
	case kind == "wish" && p == nil:
		s.refuse([]string{name}, fmt.Sprintf("process %d has ended", r.PID))
	case p == nil:
		if r.Copy > 0 {
			copied, _ := os.FindProcess(r.Copy)
			end(copied)
		}
	case kind == "wish":
		if p.wishes = append(p.wishes, name); len(p.wishes) == 1 {
			p.wishedAt = s.now()
		}
	case kind == "ending":
		p.fatal, p.ending = 0, true
	case kind == "quiet":
		s.queue.dropLone(p)
		_ = put(filepath.Join(s.folder, fmt.Sprintf("%d.heard", p.pid)), nil) // The process then waits a moment longer.
	case kind == "answer":
		s.answered(p, r)
	}
}

// start begins to watch a process. If it is known already it has called exec, or its pid is in new use.
func (s *session) start(old *process, r record) {
	if old != nil {
		s.retire(old)
	}
	handle, _ := os.FindProcess(r.PID) // Where it can fail, it is not used.
	p := &process{pid: r.PID, number: s.count, handle: handle, copies: r.Copies, usesCUDA: r.CUDA != nil, started: s.now()}
	p.gate, p.seen.PID = s.MaxGrowth, r.PID
	p.cuda.read(0)
	if own, shared, known := resident(p.pid); known && p.copies {
		p.host.read(own + shared)
	}
	s.live, s.shown, s.count = append(s.live, p), append(s.shown, p), s.count+1
	for b, at := range s.early {
		if b.pid == p.pid && s.now()-at <= grace {
			delete(s.early, b)
			s.rung(b)
		}
	}
}

func (s *session) retire(p *process) {
	if p.ended {
		return
	}
	p.ended = true
	if p.handle != nil {
		_ = p.handle.Release() // It cannot fail.
	}
	s.refuse(p.wishes, fmt.Sprintf("process %d has ended", p.pid))
	s.live = slices.DeleteFunc(s.live, func(other *process) bool { return other == p })
	if !p.notable() {
		s.shown = slices.DeleteFunc(s.shown, func(other *process) bool { return other == p })
	}
	for _, kind := range []string{".request", ".thread"} {
		os.Remove(filepath.Join(s.folder, strconv.Itoa(p.pid)+kind))
	}
}

// notable reports whether the report has a place for the process.
func (p *process) notable() bool { return p.number == 0 || p.taken > 0 }

func (s *session) answered(p *process, r record) {
	if r.Reason == "" || r.Reason == p.asked {
		p.asked = ""
	}
	if p.usesCUDA = r.CUDA != nil; p.usesCUDA {
		p.cuda.read(*r.CUDA)
	}
	if r.Importing {
		p.importing = true
		p.imported(s.now())
	}
	if r.Reason == "" || r.Reason == "gauge" {
		return
	}
	p.importing = false
	taken := &snapshot{of: p, name: r.Snapshot, reason: r.Reason, at: s.now(), blocks: r.Blocks}
	if r.Reason == onRequest {
		taken.wishes, p.wishes = p.wishes, nil
	}
	if r.Error != "" {
		p.took(taken.at)
		s.skip(taken, r.Error)
		return
	}
	taken.at, p.cpu = time.Unix(0, r.Time).Sub(s.began), cmp.Or(p.cpu, r.CPU)
	if r.Copy > 0 {
		taken.copy, _ = os.FindProcess(r.Copy) // On Unix it does not fail.
		// The copy has the process's own memory as it was just then.
		if own, _, known := resident(r.Copy); known {
			p.host.read(own + p.shared)
			p.chart(s.now())
		}
	}
	taken.reading, taken.rise = p.reading(taken.at), p.rise()
	p.took(taken.at)
	s.queue.add(taken)
}

// rung notes that a process ought to be ending.
func (s *session) rung(b bell) {
	if p := s.find(b.pid); p == nil {
		// The record of its start has not been read yet.
		maps.DeleteFunc(s.early, func(_ bell, at time.Duration) bool { return s.now()-at > grace })
		s.early[b] = s.now()
	} else if p.copies && !p.ending && p.fatal == 0 {
		p.fatal, p.fatalAt, s.busyAt = b.signal, s.now(), s.now()
	}
}

func (s *session) skip(skipped *snapshot, reason string) {
	end(skipped.copy)
	if reason != "" {
		skipped.of.skipped(skipped.at, reason)
		s.refuse(skipped.wishes, "the snapshot was skipped: "+reason)
		s.publish(nil, nil)
	}
}

// guardRoom ends the copies if memory runs short: each page that the program writes is one more that they hold alone.
func (s *session) guardRoom(now time.Duration) {
	if now < s.roomDue {
		return
	}
	s.room = available()
	// To look is dear, and a program cannot fill more than some gigabytes in a second.
	s.roomDue = now + time.Duration(min(max(s.room/(400<<20), 1), 10))*100*time.Millisecond
	if s.room < leastAvailable {
		s.abandon(shortOfRoom)
	}
}

func (s *session) abandon(reason string) {
	s.queue.clear(reason)
	if s.walking != nil && s.walking.copy != nil {
		s.walking.abandoned = reason
		_ = s.walking.copy.Kill() // It fails only if the copy has just ended.
	}
}

func (s *session) startWalk(next *snapshot) {
	if next == nil {
		return
	}
	if next.copy != nil && available() < leastAvailable+next.blocks*bytesPerBlock {
		s.skip(next, shortOfRoom)
		return
	}
	s.walking = next
	w := &walk{snapshot: next, folder: s.folder, deadline: time.Now().Add(10*next.estimate() + overrun)}
	go func() {
		outline, err := w.outline()
		// Reading the dump costs unleak less than half of what writing it costs the copy.
		result := walked{cost: w.cpu * 3 / 2, err: err}
		if err == nil {
			history := &next.of.history
			history.Add(outline, heap.Moment{At: next.at, Final: next.reason == onExit})
			result.garbage, result.seen.holders = outline.Garbage, history.Holders()
			if next.reason == onCrash && !slices.ContainsFunc(result.seen.holders, heap.Holder.Substantial) {
				result.seen.holders, result.seen.fromStart = history.Largest(next.of.started), true
			}
			result.seen.files, result.seen.running = slices.Clone(history.Files), slices.Clone(history.Running)
		}
		s.walked <- result
	}()
}

func (s *session) finishWalk(result walked) {
	done, p := s.walking, s.walking.of
	s.walking, s.queue.spent = nil, s.queue.spent+result.cost
	if len(s.queue.waiting) == 0 {
		go debug.FreeOSMemory() // The program may need it more.
	}
	if result.err != nil {
		if done.abandoned == "" {
			done.abandoned = result.err.Error()
		}
		s.skip(done, done.abandoned)
		return
	}
	end(done.copy)
	p.walked, p.cost, p.blocks = p.walked+1, result.cost, done.blocks
	p.seen.files, p.seen.running = result.seen.files, result.seen.running
	if !p.seen.fromStart || slices.ContainsFunc(result.seen.holders, heap.Holder.Substantial) {
		p.seen.holders, p.seen.fromStart = result.seen.holders, result.seen.fromStart
	}
	p.seen.Snapshots = append(p.seen.Snapshots, report.Snapshot{Reading: done.reading, Reason: done.reason, Garbage: result.garbage})
	p.unsettled = slices.ContainsFunc(p.seen.holders, func(h heap.Holder) bool { return h.Trend == heap.Growing })
	if done.reason == onExit {
		p.history = heap.History{}
	}
	s.publish(p, done.wishes)
}

// view returns what is known, in a form that the session does not go on to change.
func (s *session) view() view {
	v := view{totals: s.totals.clone()}
	for _, p := range s.shown {
		if p.notable() {
			v.processes = append(v.processes, p.seen)
		}
	}
	return v
}

func (s *session) publish(about *process, wishes []string) {
	v := s.view()
	if len(wishes) > 0 {
		s.publisher.send(v, wish{about.seen, wishes})
	} else {
		s.publisher.send(v)
	}
}

func (s *session) refuse(wishes []string, cause string) {
	for _, name := range wishes {
		reply{Error: cause}.send(s.folder, name)
	}
}

// unreported returns the processes that started the probe and have not reported.
func (s *session) unreported() []int {
	var pids []int
	entries, _ := os.ReadDir(s.folder) // Then none is known.
	for _, entry := range entries {
		if name, running := strings.CutSuffix(entry.Name(), ".running"); running {
			if pid, err := strconv.Atoi(name); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// drained reports whether nothing is left to wait for, so long after the command has ended.
func (s *session) drained(since time.Duration) bool {
	if since < grace && slices.ContainsFunc(s.unreported(), alive) {
		return false
	}
	s.read()
	for _, p := range slices.Clone(s.live) {
		s.retire(p)
	}
	return len(s.errands.running) == 0 && len(s.queue.waiting) == 0 && s.walking == nil
}
