package confirm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"unleak/internal/analysis"
	"unleak/internal/confirm"
	"unleak/internal/finding"
)

// rounds is how often testdata/watch.py calls a scenario.
const rounds = 3

func TestHeapCases(t *testing.T) {
	nothing := func(t *testing.T, r heapReport) {
		if len(r.Findings) > 0 {
			t.Errorf("confirmed: %+v", r.Findings)
		}
	}
	each := func(least, most int) func(*testing.T, heapReport) {
		return func(t *testing.T, r heapReport) {
			if len(r.Findings) != 1 || r.Findings[0].Objects != rounds || r.Findings[0].Bytes < rounds*least || r.Findings[0].Bytes > rounds*most {
				t.Errorf("got %+v, want %d objects of %d to %d bytes", r.Findings, rounds, least, most)
			}
		}
	}
	cases := []struct {
		name     string
		findings int
		check    func(*testing.T, heapReport)
	}{
		{"still_used", 6, func(t *testing.T, r heapReport) {
			nothing(t, r)
			if len(r.Growth) != 1 || r.Growth[0].Type != "Engine" || r.Growth[0].Count != rounds {
				t.Errorf("growth: %+v", r.Growth)
			}
		}},
		{"still_used_tensors", 2, nothing},
		{"other_chain", 3, func(t *testing.T, r heapReport) {
			nothing(t, r)
			if u := r.Unexplained; len(u) != 1 || u[0].Type != "Node" || u[0].Objects != rounds || !slices.Equal(u[0].Chain, []string{"peers", "[...]", "__self__"}) {
				t.Errorf("unexplained: %+v", u)
			}
		}},
		{"sizes", 1, each(5_000_000, 5_010_000)},
		{"undisturbed", 1, each(1, 1000)},
	}
	var requests []heapRequest
	for _, c := range cases {
		entry, err := filepath.Abs("testdata/heap/" + c.name + ".py")
		if err != nil {
			t.Fatal(err)
		}
		findings := analyse(t, entry)
		if len(findings) != c.findings {
			t.Errorf("%s has %d findings, want %d", c.name, len(findings), c.findings)
		}
		for _, collector := range collectors {
			requests = append(requests, heapRequest{entry, confirm.Plan(filepath.Dir(entry), findings), collector})
		}
	}
	for i, report := range watchHeaps(t, requests) {
		c := cases[i/len(collectors)]
		t.Run(c.name+"/"+requests[i].Collector, func(t *testing.T) {
			report.require(t)
			c.check(t, report)
		})
	}
}

func TestRealPackages(t *testing.T) {
	for _, c := range []struct {
		variable, needs, library, file, program, code string
		requires                                      map[string]string
		leastBytes                                    int64
	}{
		{
			"UNLEAK_TEST_CLIP_PYTHON", "transformers 4.36.2 and tokenizers 0.15.2", "transformers",
			"models/clip/tokenization_clip_fast.py", "clip.py", "ULK004", map[string]string{"tokenizers": "==0.15.2"}, 10_000,
		},
		{
			"UNLEAK_TEST_LIGHTNING_PYTHON", "Lightning 1.5.10 and torch 1.10.2", "pytorch_lightning",
			"core/lightning.py", "lightning_module.py", "ULK001", map[string]string{"torch": "==1.10.2"}, 10_000_000,
		},
	} {
		t.Run(c.library, func(t *testing.T) {
			python := os.Getenv(c.variable)
			if python == "" {
				t.Skipf("set %s to a Python that has %s", c.variable, c.needs)
			}
			const locate = "import importlib.util, sys; print(importlib.util.find_spec(sys.argv[1]).origin)"
			origin, err := exec.CommandContext(t.Context(), python, "-c", locate, c.library).Output()
			if err != nil {
				t.Fatalf("%s does not find %s: %v", python, c.library, err)
			}
			root := filepath.Dir(strings.TrimSpace(string(origin)))
			analyzer, err := analysis.New(analysis.Project{Requires: c.requires})
			if err != nil {
				t.Fatal(err)
			}
			findings := analyzer.Check(filepath.Join(root, c.file))
			i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Code == c.code })
			if i < 0 {
				t.Fatalf("no %s in %s", c.code, c.file)
			}
			run, err := confirm.Run([]string{python, "-B", "testdata/heap/" + c.program, t.TempDir()}, confirm.Options{Root: root, Findings: findings})
			held := run.Held
			if err != nil || run.Program.Failure != "" {
				t.Fatal(err, run.Program.Failure)
			}
			t.Logf("held %+v in %+v", held, run)
			if held[i].Objects != 10 || held[i].Bytes < c.leastBytes {
				t.Errorf("got %+v for %+v, want 10 objects and at least %d bytes", held[i], findings[i].Signature, c.leastBytes)
			}
		})
	}
}
