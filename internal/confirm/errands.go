package confirm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// While there are mostErrands, or memory is short, a process writes its own report and skips long looks.
const mostErrands = 8

// errands are the copies that write a report or look for cycles while their process goes on. See
// probe/_unleak_errands.py for the other side.
type errands struct {
	folder  string
	running []errand
	// crowded is whether the file of that name is there.
	crowded bool
}

type errand struct {
	*walk
	// payer is the pid of the process whose budget its time comes out of, or 0.
	payer int
}

func (e *errands) add(copyPID, payer int) {
	copied, _ := os.FindProcess(copyPID) // On Unix it does not fail.
	now := time.Now()
	e.running = append(e.running, errand{&walk{snapshot: &snapshot{copy: copied}, deadline: now.Add(overrun), awake: now}, payer})
}

// step ends those that are stuck, and tells the processes whether another is welcome.
func (e *errands) step(room bool) {
	e.running = slices.DeleteFunc(e.running, func(one errand) bool {
		if one.trouble() == nil {
			return false
		}
		end(one.copy)
		if one.payer != 0 {
			// It may have ended between two polls. If this cannot be written, the process takes no more such looks.
			_ = put(filepath.Join(e.folder, fmt.Sprintf("%d.cost", one.payer)), fmt.Append(nil, (one.cpu+slowTick/2).Seconds()))
		}
		return true
	})
	if crowded := !room || len(e.running) >= mostErrands; crowded != e.crowded {
		if e.crowded = crowded; crowded {
			_ = put(filepath.Join(e.folder, "crowded"), nil) // Nor can the copies write, then.
		} else {
			os.Remove(filepath.Join(e.folder, "crowded"))
		}
	}
}
