package confirm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"unleak/internal/heap"
	"unleak/internal/report"
)

const (
	// How often torch is asked for its bytes on the devices: once it has some, and while it has none.
	cudaPause, idleCUDAPause = 100 * time.Millisecond, 500 * time.Millisecond
	// A process that has grown by torchBytes may have loaded torch.
	torchBytes = 100 << 20
	// Imports seldom add as much as a leap between two polls.
	leap = 4 << 20
	// A process that got a fatal signal and has not begun to end is in a call into C. After
	// nudgeAfter the probe's thread ends it. After killAfter that call has the GIL.
	nudgeAfter, killAfter = 100 * time.Millisecond, time.Second
	// wishPatience is how long `unleak snapshot` waits for a process to answer.
	wishPatience = 30 * time.Second
	// A chart has between this many readings and twice as many.
	readings = 100
)

// bell says that a signal has come which is to end a process.
type bell struct{ pid, signal int }

// process is one Python that has the probe.
type process struct {
	schedule
	// number counts the processes in the order of their start.
	pid, number int
	handle      *os.Process
	// copies is set if it takes its snapshots in a copy, and so is watched from outside.
	copies bool
	// ending is set once it has begun its report.
	ending, ended bool
	// importing is set from growth that came of imports until a snapshot, and leapt if the last poll found a leap.
	importing, leapt bool
	started          time.Duration
	// cpu is what it had used at its first snapshot.
	cpu time.Duration

	// asked is the request that it has not answered, made at askedAt with so much resident memory.
	asked     string
	askedAt   time.Duration
	askedWith int64
	// usesCUDA is set while it has memory on a device, or may come to have.
	usesCUDA bool
	shared   int64
	// wishes name those who wait for a snapshot that is not taken yet, the first since wishedAt.
	wishes   []string
	wishedAt time.Duration
	// fatal is the signal that it got at fatalAt, or 0.
	fatal   int
	fatalAt time.Duration
	nudged  bool

	// history belongs to the walk in progress, if there is one. The last walk had cost for so many blocks.
	history heap.History
	walked  int
	cost    time.Duration
	blocks  int64

	seen   seen
	spaced time.Duration
}

// seen is what is known of a process's memory. What it refers to is not changed afterwards.
type seen struct {
	report.Memory
	holders []heap.Holder
	// fromStart is set if they are what was largest when memory ran out, and not what grew between snapshots.
	fromStart bool
	// files are the project's that it has loaded, and running the lines that it was found at.
	files   []string
	running []heap.Definition
}

func (p *process) ask(folder, request string, now time.Duration) {
	p.asked, p.askedAt, p.askedWith = request, now, p.host.now
	name := filepath.Join(folder, strconv.Itoa(p.pid))
	if put(name+".request", []byte(request)) == nil {
		os.Remove(name + ".idle")
	}
}

// poll reads the process's memory, and asks it for what is due. It reports whether that memory has changed.
func (p *process) poll(folder string, now time.Duration) (changed bool) {
	if p.copies {
		own, shared, known := resident(p.pid)
		if p.ended = !known; p.ended {
			return false
		}
		changed, p.leapt, p.shared = own+shared > p.host.now, own+shared >= p.host.now+leap, shared
		p.host.read(own + shared)
		p.chart(now)
	} else if p.ended = !alive(p.pid); p.ended {
		return false
	}
	pause := idleCUDAPause
	if p.cuda.now > 0 {
		pause = cudaPause
	}
	p.settle(now)
	switch due := p.due(now); {
	case p.fatal != 0:
		p.hasten(folder, now)
	case p.ending:
	case p.asked != "":
		p.helpToAnswer(folder, now)
	case len(p.wishes) > 0:
		p.ask(folder, onRequest, now)
	case !p.copies:
	case due != "" && !p.fits(available()):
		p.took(now)
		p.skipped(now, shortOfRoom)
	case due != "":
		p.ask(folder, due, now)
	case p.usesCUDA && now-p.askedAt >= pause, p.host.now-p.askedWith >= torchBytes:
		p.ask(folder, "gauge", now)
	}
	return changed || p.asked != "" && now-p.askedAt < time.Second
}

// helpToAnswer is for a program that lets go of the GIL often, but only for a moment, as a busy event loop does. Each
// time the probe's thread starts its wait anew, and on another processor it wakes too late. On the same one it runs first.
func (p *process) helpToAnswer(folder string, now time.Duration) {
	if p.copies && now-p.askedAt >= briskTick {
		written, _ := os.ReadFile(filepath.Join(folder, strconv.Itoa(p.pid)+".thread")) // Then it has not started.
		if thread, err := strconv.Atoi(string(written)); err == nil {
			seatBeside(p.pid, thread)
		}
	}
}

// fits reports whether so much free memory leaves room for a copy of the process.
func (p *process) fits(room int64) bool { return room >= leastAvailable+p.host.now/4 }

// pressing reports whether the process is doing anything but import or end.
func (p *process) pressing() bool {
	return !p.ending && (!p.importing || p.leapt || p.fatal != 0 || len(p.wishes) > 0)
}

// hasten ends a process that would be dead by now without the probe.
func (p *process) hasten(folder string, now time.Duration) {
	if now-p.fatalAt >= killAfter {
		_ = p.handle.Signal(syscall.SIGKILL) // It fails only if the process has just ended.
	} else if now-p.fatalAt >= nudgeAfter && !p.nudged {
		p.nudged = true
		p.ask(folder, fmt.Sprint(p.fatal), now)
	}
}

// chart keeps readings that are evenly spaced, however long the run.
func (p *process) chart(now time.Duration) {
	m := &p.seen.Memory
	m.ResidentGrowth = max(m.ResidentGrowth, p.host.now-p.host.base)
	m.CUDAGrowth = max(m.CUDAGrowth, p.cuda.now-p.cuda.base)
	if n := len(m.Series); n > 0 && seconds(now-p.spaced) < m.Series[n-1].Seconds {
		return
	}
	m.Series = append(m.Series, p.reading(now))
	if len(m.Series) >= 2*readings {
		var thinned []report.Reading
		for pair := range slices.Chunk(m.Series, 2) {
			thinned = append(thinned, pair[0])
		}
		m.Series, p.spaced = thinned, (now-p.started)/readings
	}
}

func (p *process) reading(now time.Duration) report.Reading {
	return report.Reading{Seconds: seconds(now), Resident: p.host.now, CUDA: p.cuda.now}
}

func (p *process) skipped(at time.Duration, reason string) {
	p.seen.Skipped = append(p.seen.Skipped, report.Skip{Seconds: seconds(at), Reason: reason})
	p.unsettled = true
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
