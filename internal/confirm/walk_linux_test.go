package confirm

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// sleeper starts a process that stands for a copy which never answers.
func sleeper(t *testing.T) (*exec.Cmd, *os.Process) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sleep", "600")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	copied, err := os.FindProcess(command.Process.Pid)
	if err != nil {
		t.Fatal(err)
	}
	return command, copied
}

func TestACopyThatCannotGoOnIsEndedAndSaidToBeSkipped(t *testing.T) {
	defer func(before time.Duration) { stuckAfter = before }(stuckAfter)
	stuckAfter = 50 * time.Millisecond
	for want, blocks := range map[string]int64{"it was stuck": 0, shortOfRoom: 1 << 50} {
		command, copied := sleeper(t)
		s, p := newSession(Options{}, t.TempDir()), &process{}
		if s.startWalk(&snapshot{of: p, name: "first", copy: copied, blocks: blocks}); s.walking != nil {
			s.finishWalk(<-s.walked)
		}
		s.publisher.stop()
		if skipped := p.seen.Skipped; len(skipped) != 1 || !strings.Contains(skipped[0].Reason, want) {
			t.Fatalf("skipped %+v, want %q", skipped, want)
		}
		if err := command.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Errorf("the copy ended with %v", err)
		}
	}
}
