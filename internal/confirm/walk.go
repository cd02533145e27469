package confirm

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"unleak/internal/heap"
)

// A copy that has slept for stuckAfter waits for a lock of a thread that it does not have.
var stuckAfter = 5 * time.Second

// overrun is how far past its estimate a walk may go, on top of ten times that.
const overrun = 2 * time.Minute

// put makes a file appear whole.
func put(path string, content []byte) error {
	return errors.Join(os.WriteFile(path+".draft", content, 0o600), os.Rename(path+".draft", path))
}

// walk has a snapshot written and named. See probe/_unleak_snapshot.py for the other side.
type walk struct {
	*snapshot
	folder   string
	deadline time.Time
	// cpu is what the copy has used, and awake when it was last seen at work.
	cpu   time.Duration
	awake time.Time
}

func (w *walk) path(suffix string) string { return filepath.Join(w.folder, w.name+"."+suffix) }

func (w *walk) outline() (*heap.Snapshot, error) {
	defer func() {
		for _, suffix := range []string{"walk", "dump", "dump.draft", "legend", "edges", "names", "failed"} {
			os.Remove(w.path(suffix))
		}
	}()
	var legend heap.Legend
	if err := w.exchange("walk", nil, "legend", &legend); err != nil {
		return nil, err
	}
	dump, err := os.Open(w.path("dump"))
	if err != nil {
		return nil, err
	}
	defer dump.Close()
	info, err := dump.Stat()
	if err != nil {
		return nil, err
	}
	graph, err := heap.Read(dump, info.Size(), legend)
	if err != nil {
		return nil, err
	}
	return graph.Outline(func(pairs []uint64) (names []string, err error) {
		encoded, _ := binary.Append(nil, binary.NativeEndian, pairs) // Only a type of no fixed size is an error.
		err = w.exchange("edges", encoded, "names", &names)
		return names, err
	})
}

// exchange writes one file, and waits for the JSON of another.
func (w *walk) exchange(question string, content []byte, answer string, into any) error {
	if err := put(w.path(question), content); err != nil {
		return err
	}
	w.awake = time.Now()
	for began := w.awake; ; time.Sleep(min(briskTick+time.Since(began)/10, 2*slowTick)) {
		trouble := w.trouble()
		if data, err := os.ReadFile(w.path(answer)); err == nil {
			return json.Unmarshal(data, into)
		}
		if cause, err := os.ReadFile(w.path("failed")); err == nil {
			return fmt.Errorf("it failed with %s", cause)
		}
		if trouble != nil {
			return trouble
		}
	}
}

// trouble returns why the walk is not worth waiting for, or nil.
func (w *walk) trouble() error {
	var running bool
	if w.copy == nil {
		running, w.awake = alive(w.of.pid), time.Now()
	} else {
		cpu, state := activity(w.copy.Pid)
		if running = state != 0; cpu > w.cpu || state == 'R' || state == 'D' {
			w.cpu, w.awake = max(w.cpu, cpu), time.Now()
		}
	}
	switch {
	case !running:
		return errors.New("the process that was taking it ended")
	case time.Since(w.awake) > stuckAfter:
		return errors.New("it was stuck, and was ended")
	case time.Now().After(w.deadline):
		return errors.New("it took too long, and was ended")
	}
	return nil
}

// end kills a copy by its pid.
func end(copied *os.Process) {
	if copied != nil {
		if copied.Kill() == nil {
			reap(copied.Pid)
		}
		_ = copied.Release() // It cannot fail.
	}
}
