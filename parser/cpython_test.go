package parser

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"unleak/internal/specimen"
)

var update = flag.Bool("update", false, "rewrite the golden trees from CPython's ast")

const (
	refused = "refused\n"
	samples = "testdata/syntax"
	// oldestPython is the minor version that dump_ast.py needs. Samples that are
	// newer have golden trees.
	oldestPython = 10
)

func pythonMinor(t *testing.T) int {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), specimen.Interpreter(), "-c", "import sys; print(sys.version_info[1], end='')").Output()
	if err != nil {
		t.Fatalf("running %s: %v", specimen.Interpreter(), err)
	}
	minor, err := strconv.Atoi(string(out))
	if err != nil {
		t.Fatal(err)
	}
	return minor
}

// askCPython calls use with what dump_ast.py prints for each path.
func askCPython(t *testing.T, paths []string, use func(path, tree string)) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), specimen.Interpreter(), "dump_ast.py")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(paths, "\n")), os.Stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(pipe)
	for _, path := range paths {
		var tree strings.Builder
		for {
			line, err := lines.ReadString('\n')
			if err != nil {
				t.Fatalf("%s: dump_ast.py stopped: %v", path, err)
			}
			if line == "\n" {
				break
			}
			tree.WriteString(line)
		}
		use(path, tree.String())
	}
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
}

var (
	flagNames = []string{"Async", "PositionalOnly", "KeywordOnly", "VarArgs", "VarKeywords", "Parenthesized", "Formatted"}
	oneLine   = strings.NewReplacer("\r\n", `\n`, "\r", `\n`, "\n", `\n`)
)

// dump prints a tree as dump_ast.py does.
func dump(f *File) string {
	var out []byte
	var write func(n *Node, indent string)
	write = func(n *Node, indent string) {
		if n == nil {
			out = append(out, indent+"-\n"...)
			return
		}
		out = append(out, indent+n.Kind.String()...)
		for bit, name := range flagNames {
			if n.Has(1 << bit) {
				out = append(out, " "+name...)
			}
		}
		if n.Kind != Block && n.Kind != Seq {
			top, _ := f.Position(n.Start)
			bottom, _ := f.Position(n.End)
			out = fmt.Appendf(out, " %d:%d-%d:%d", top, n.Start-f.LineStart(top), bottom, n.End-f.LineStart(bottom))
		}
		if n.Text != "" {
			out = append(out, " "+oneLine.Replace(n.Text)...)
		}
		out = append(out, '\n')
		for _, kid := range n.Kids {
			write(kid, indent+" ")
		}
	}
	write(f.Root, "")
	return string(out)
}

func read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func expectTree(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	f, err := Parse(data)
	switch {
	case err != nil && want != refused:
		t.Errorf("%s:%v, but CPython accepts it", name, err)
	case err == nil && want == refused:
		t.Errorf("%s: accepted, but CPython refuses it", name)
	case err == nil:
		ours, theirs := strings.Split(dump(f), "\n"), strings.Split(want, "\n")
		for i := range min(len(ours), len(theirs)) {
			if ours[i] != theirs[i] {
				t.Errorf("%s: node %d is %q, but CPython has %q", name, i+1, ours[i], theirs[i])
				break
			}
		}
	}
}

// A sample's name starts with the version of Python that it needs.
func TestSamplesMatchCPython(t *testing.T) {
	available := pythonMinor(t)
	for _, path := range specimen.Files(t, samples) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var needed int
			if _, err := fmt.Sscanf(filepath.Base(path), "3.%d-", &needed); err != nil {
				t.Fatal(err)
			}
			var want string
			if needed <= max(available, oldestPython) {
				askCPython(t, []string{path}, func(_, tree string) { want = tree })
			}
			if golden := strings.TrimSuffix(path, ".py") + ".tree"; needed > oldestPython {
				if *update && want != "" {
					if err := os.WriteFile(golden, []byte(want), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				stored := string(read(t, golden))
				if want != "" && want != stored {
					t.Errorf("%s is out of date; run with -update", golden)
				}
				want = stored
			}
			if want == refused {
				t.Fatal("CPython refuses the sample")
			}
			source := string(read(t, path))
			expectTree(t, "LF", []byte(source), want)
			expectTree(t, "CRLF", []byte(strings.ReplaceAll(source, "\n", "\r\n")), want)
			expectTree(t, "CR", []byte(strings.ReplaceAll(source, "\n", "\r")), want)
			expectTree(t, "BOM", []byte(byteOrderMark+source), want)
			expectTree(t, "no last line end", []byte(strings.TrimSuffix(source, "\n")), want)
		})
	}
}

func TestCorpusMatchesCPython(t *testing.T) {
	if pythonMinor(t) < 12 {
		t.Skip("places within f-strings need UNLEAK_TEST_PYTHON to be 3.12 or later")
	}
	paths, invalid, nodes := append(specimen.Corpus(t), specimen.Files(t, "../testdata/specimens")...), 0, 0
	askCPython(t, paths, func(path, tree string) {
		if tree == refused {
			invalid++
		} else {
			nodes += strings.Count(tree, "\n") - strings.Count(tree, " -\n")
		}
		expectTree(t, path, read(t, path), tree)
	})
	t.Logf("compared %d files and %d nodes; CPython refuses %d of the files", len(paths), nodes, invalid)
}
