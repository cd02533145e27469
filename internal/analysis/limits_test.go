package analysis

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// repeat joins n copies of a text in which THIS counts up and NEXT is the one after, round the circle.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("THIS", strconv.Itoa(i), "NEXT", strconv.Itoa((i+1)%n)).Replace(text))
	}
	return all.String()
}

func TestExtremeFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const leak = "class Leak:\n def f(self): self.g = self.f\n"
	for name, c := range map[string]struct {
		source string
		// refusal is part of the ULK000 message, or empty if the file is checked.
		refusal string
		// goesOn is set if the rest of the file is checked all the same.
		goesOn bool
	}{
		"parentheses":      {source: "x = " + strings.Repeat("(", 10_000) + strings.Repeat(")", 10_000) + "\n", refusal: "brackets"},
		"terms":            {source: "x = a" + strings.Repeat("+a", 100_000) + "\n", refusal: "chained"},
		"attributes":       {source: "x = a" + strings.Repeat(".b", 100_000) + "\n", refusal: "chained"},
		"comments":         {source: "def f():\n" + strings.Repeat("    # c\n", 50_000) + "    pass\n", goesOn: true},
		"its own base":     {source: "class A(A):\n def f(self): self.g()\nclass B(C): pass\nclass C(B):\n def f(self): self.g()\n", goesOn: true},
		"an import cycle":  {source: "from m import *\nfrom m import a as b\nfrom m import b as a\ndef f(): a.x(b, c)\n", goesOn: true},
		"mutual recursion": {source: "class A:\n" + repeat(3000, " def mTHIS(self, x):\n  self.aTHIS = x\n  self.mNEXT(x)\n"), goesOn: true},
		"a long table":     {source: "def f(a):\n return {" + repeat(20_000, "'kTHIS': [a],") + "}\n", goesOn: true},
		"many branches":    {source: "def f(x):\n" + repeat(5000, " if x: vTHIS = [x]\n") + "def g(x): f(x)\n", refusal: "`f`, since it needs more analysis", goesOn: true},
	} {
		t.Run(name, func(t *testing.T) {
			a, dir := project(t, nil, map[string]string{"m.py": c.source + leak})
			var refusals []string
			found := false
			for _, f := range a.Check(filepath.Join(dir, "m.py")) {
				if f.Code == "ULK000" {
					refusals = append(refusals, f.Message)
				}
				found = found || f.Scope == "Leak.f"
			}
			if c.refusal == "" && len(refusals) > 0 || c.refusal != "" && (len(refusals) != 1 || !strings.Contains(refusals[0], c.refusal)) {
				t.Errorf("got the refusals %q, want %q", refusals, c.refusal)
			}
			if found != c.goesOn {
				t.Errorf("the leak after it: found is %v, want %v", found, c.goesOn)
			}
		})
	}
}
