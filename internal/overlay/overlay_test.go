package overlay

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func unsavedAt(at, text string) Unsaved {
	return func(path string) ([]byte, bool) { return []byte(text), path == at }
}

// settledFile returns a file that is older than the Grain, which none that a test makes can be.
func settledFile(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("overlay.go")
	must(t, err)
	if s := Stat(path); s == (Stamp{}) || time.Since(time.Unix(0, max(s.Changed, s.Modified))) < Grain {
		t.Skip("there is no stamp to go by")
	}
	return path
}

func TestProbe(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it makes links")
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "file"), "")
	for link, target := range map[string]string{"to-file": "file", "to-folder": ".", "to-nothing": "gone", "to-device": os.DevNull} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	for name, want := range map[string]Entry{
		"file": Regular, ".": Folder, "gone": Absent, "file/below": Absent, "to-file": Regular, "to-folder": Folder, "to-nothing": Regular, "to-device": Absent,
	} {
		if got := Probe(filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestAViewKeepsWhatItFirstFound(t *testing.T) {
	path, view := filepath.Join(t.TempDir(), "m.py"), New(nil)
	if found, version := view.Seen(path); found != 0 || version != (Version{}) {
		t.Errorf("before any look: %v, %v", found, version)
	}
	first := view.Probe(path)
	write(t, path, "")
	if later, fresh := view.Probe(path), New(nil).Probe(path); first != Absent || later != Absent || fresh != Regular {
		t.Errorf("got %d, then %d, and %d in a new view", first, later, fresh)
	}
}

func TestUnsavedTextLiesOverTheDisk(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), "new.py"), settledFile(t)} {
		view := New(unsavedAt(path, "unsaved"))
		data, _, err := view.Read(path)
		if _, version := view.Seen(path); string(data) != "unsaved" || err != nil || view.Probe(path) != Regular || version.Stamp != (Stamp{}) {
			t.Errorf("%s: got %q, %v, %v", path, data, err, version)
		}
	}
}

func TestASecondVersionTearsTheView(t *testing.T) {
	dir, view := t.TempDir(), New(nil)
	path, other := write(t, filepath.Join(dir, "m.py"), "one"), write(t, filepath.Join(dir, "other.py"), "")
	for range 2 {
		if data, _, err := view.Read(path); string(data) != "one" || err != nil || view.Torn() {
			t.Fatalf("got %q, %v", data, err)
		}
	}
	_, first := view.Seen(path)
	write(t, path, "two")
	if !view.Is(path, first) || view.Torn() {
		t.Error("Is has read the file again")
	}
	data, _, err := view.Read(path)
	if _, _, otherErr := view.Read(other); data != nil || !errors.Is(err, ErrChanged) || otherErr != nil || !view.Torn() {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestAFailureHasAVersion(t *testing.T) {
	dir := t.TempDir()
	sums := map[uint64]bool{}
	for _, path := range []string{filepath.Join(dir, "gone"), filepath.Join(dir, "gone too"), dir, write(t, filepath.Join(dir, "empty"), "")} {
		_, sum, _ := New(nil).Read(path)
		if sums[sum] = true; !New(nil).Is(path, Version{Sum: sum}) || New(nil).Is(path, Version{Sum: sum + 1}) {
			t.Errorf("%s is not known by its sum", path)
		}
	}
	if len(sums) != 3 {
		t.Errorf("%d sums, want one for each cause", len(sums))
	}
	if Cause(&fs.PathError{Path: dir, Err: ErrChanged}).Error() != ErrChanged.Error() || Cause(ErrChanged).Error() != ErrChanged.Error() {
		t.Error("a cause names the path")
	}
}

func TestOnlyASettledFileHasAStamp(t *testing.T) {
	old, fresh, view := settledFile(t), write(t, filepath.Join(t.TempDir(), "m.py"), ""), New(nil)
	must(t, os.Chtimes(fresh, time.Unix(1, 0), time.Unix(1, 0)))
	for path, want := range map[string]Stamp{old: Stat(old), fresh: {}} {
		_, _, err := view.Read(path)
		must(t, err)
		if _, version := view.Seen(path); version.Stamp != want {
			t.Errorf("%s has the stamp %v, want %v", path, version.Stamp, want)
		}
	}
	if got := Stat(fresh + ".gone"); got != (Stamp{}) {
		t.Errorf("what is not there has the stamp %v", got)
	}
}

func TestAStampVouchesForASum(t *testing.T) {
	path := settledFile(t)
	stamp := Stat(path)
	if !New(nil).Is(path, Version{Sum: 1, Stamp: stamp}) {
		t.Error("the file was read")
	}
	if New(unsavedAt(path, "")).Is(path, Version{Sum: 1, Stamp: stamp}) {
		t.Error("the stamp has vouched for unsaved text")
	}
	if stamp.Changed++; New(nil).Is(path, Version{Sum: 1, Stamp: stamp}) {
		t.Error("another stamp has vouched")
	}
}
