package analysis

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFileWithoutPermission(t *testing.T) {
	a, dir := project(t, nil, map[string]string{"secret.py": "def f(): pass\n", "user.py": "import secret\n" + method("secret.f()")})
	path := filepath.Join(dir, "secret.py")
	if err := os.Chmod(path, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := os.ReadFile(path); err == nil {
		t.Skip("this user can read any file")
	}
	if found := a.Check(path); brief(found) != "1:ULK000:error" || !strings.Contains(found[0].Message, "permission denied") {
		t.Errorf("got %s", places(found))
	}
	if got := brief(a.Check(filepath.Join(dir, "user.py"))); got != "7:ULK006:warning" {
		t.Errorf("its importer has %q", got)
	}
}
