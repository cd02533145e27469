package confirm

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// reply is what `unleak confirm` tells `unleak snapshot`.
type reply struct{ Text, Error string }

func (r reply) send(folder, name string) {
	encoded, _ := json.Marshal(r)                          // Strings always encode.
	_ = put(filepath.Join(folder, name+".reply"), encoded) // The asker sees the folder go.
}

// Snapshot has a Python process that runs under `unleak confirm` take a snapshot, and returns
// what that shows, as printable lines.
func Snapshot(pid int) (string, error) {
	// A server that sets its title overwrites its environment, and another shell may have another TMPDIR.
	folders, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPrefix+"*")) // Only a bad pattern is an error.
	folders = append(folders, folderOf(pid))
	var supervisor int
	i := slices.IndexFunc(folders, func(folder string) bool {
		var plan plan
		if _, err := os.Stat(filepath.Join(folder, strconv.Itoa(pid)+".running")); err != nil || folder == "" {
			return false
		}
		data, _ := os.ReadFile(filepath.Join(folder, "plan")) // Then it does not decode.
		if json.Unmarshal(data, &plan) != nil {
			return false
		}
		supervisor = plan.Supervisor.PID
		return alive(supervisor)
	})
	if i < 0 {
		return "", fmt.Errorf("process %d is not a Python that runs under this user's `unleak confirm`", pid)
	}
	// Its name puts it after the probe's records, one of which says that the process has started.
	name := "wish-" + rand.Text()
	if err := put(filepath.Join(folders[i], inbox, name+".wish"), fmt.Appendf(nil, `{"pid": %d}`, pid)); err != nil {
		return "", fmt.Errorf("cannot ask for a snapshot: %w", err)
	}
	path := filepath.Join(folders[i], name+".reply")
	for ; alive(supervisor); time.Sleep(briskTick) {
		var r reply
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &r) == nil {
			if os.Remove(path); r.Error != "" {
				return "", errors.New(r.Error)
			}
			return r.Text, nil
		}
		if _, err := os.Stat(folders[i]); err != nil {
			break
		}
	}
	return "", errors.New("the run ended before the snapshot was done; see its report")
}
