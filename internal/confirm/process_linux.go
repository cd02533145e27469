package confirm

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// pidNamespace names the namespace in which unleak's pids mean what they do.
func pidNamespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // A kernel without namespaces has none.
	return name
}

// field returns the number after a key, in a file that has a key and a number on each line.
func field(file []byte, key string) (int64, bool) {
	_, rest, found := bytes.Cut(file, []byte(key))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	number, err := strconv.ParseInt(string(bytes.Trim(line, " \tkB")), 10, 64)
	return number, found && err == nil
}

// resident returns a process's memory but for mapped files: its own, with what is swapped out, and
// what it shares, as with the workers of a DataLoader.
func resident(pid int) (own, shared int64, known bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // Then it has no fields.
	if own, known = field(status, "\nRssAnon:"); !known {
		own, known = field(status, "\nVmRSS:")
	}
	swapped, _ := field(status, "\nVmSwap:")
	shared, _ = field(status, "\nRssShmem:")
	return (own + swapped) << 10, shared << 10, known
}

// statistics returns the fields of a process's stat file, from its state on.
func statistics(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // Then it has no fields.
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// seatBeside ties one of a process's threads to the processor on which its main thread is running.
func seatBeside(pid, thread int) {
	const processorField = 36
	fields := statistics(pid)
	if _, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", pid, thread)); err != nil || len(fields) <= processorField || fields[0] != "R" {
		return
	}
	var only unix.CPUSet
	processor, _ := strconv.Atoi(fields[processorField])
	only.Set(processor)
	_ = unix.SchedSetaffinity(thread, &only) // The thread then waits for its chance where it is.
}

// activity returns the CPU time of a process, and its state: 'R', 'S' and so on, or 0 if it has ended.
func activity(pid int) (time.Duration, byte) {
	fields := statistics(pid)
	if len(fields) < 13 || fields[0] == "Z" {
		return 0, 0
	}
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond, fields[0][0]
}

// available returns how much more memory the machine and unleak's control groups allow.
func available() int64 {
	read := func(parts ...string) []byte {
		content, _ := os.ReadFile(path.Join(parts...)) // Then it sets no limit.
		return content
	}
	least := int64(math.MaxInt64)
	if free, known := field(read("/proc/meminfo"), "MemAvailable:"); known {
		least = free << 10
	}
	for line := range strings.Lines(string(read("/proc/self/cgroup"))) {
		top, limit, usage, cache := "/sys/fs/cgroup", "memory.max", "memory.current", "\ninactive_file"
		group, found := strings.CutPrefix(line, "0::")
		if !found {
			top, limit, usage, cache = top+"/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "\ntotal_inactive_file"
			_, group, found = strings.Cut(line, ":memory:")
		}
		for group = strings.TrimSpace(group); found; group, found = path.Dir(group), group != path.Dir(group) {
			if most, limited := field(read(top, group, limit), ""); limited {
				used, _ := field(read(top, group, usage), "")
				reclaimable, _ := field(read(top, group, "memory.stat"), cache)
				least = min(least, most-max(used-reclaimable, 0))
			}
		}
	}
	return least
}

// reap takes an ended copy off the process table, if unleak is the first process of a container and so has adopted it.
func reap(pid int) {
	if os.Getpid() == 1 {
		_, _ = unix.Wait4(pid, nil, unix.WALL, nil)
	}
}

// folderOf returns the probe's folder as a process's environment has it.
func folderOf(pid int) string {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // Then it has no variables.
	for variable := range strings.SplitSeq(string(environment), "\x00") {
		if paths, found := strings.CutPrefix(variable, "PYTHONPATH="); found {
			for folder := range strings.SplitSeq(paths, ":") {
				if strings.HasPrefix(path.Base(folder), folderPrefix) {
					return folder
				}
			}
		}
	}
	return ""
}
