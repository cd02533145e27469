package model

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"unleak/internal/specimen"
)

// claim says that one of the names exists, and that each which does has the parameters.
type claim struct {
	Names          []string `json:"names"`
	Params         []string `json:"params"`
	PositionalOnly int      `json:"positionalOnly"`
}

// verdict is what Python says of a claim. It is empty if that holds.
type verdict struct{ Fault, Missing string }

// installed are the libraries that scripts/test gives its Python. bench/libraries.py has the others.
var installed = []string{"torch", "numpy", "tokenizers", "matplotlib"}

// byProtocol are the entry points that a framework looks up by name, and that its base class need not have.
var byProtocol = []string{"get", "head", "options", "post", "put", "patch", "delete", "do_*"}

func membersOf(classes []string, member string) (names []string) {
	for _, class := range classes {
		names = append(names, class+"."+member)
	}
	return names
}

// claimsOf returns all that a file says which can be checked without running the library.
func claimsOf(set *Set, file *File) (claims []claim) {
	exist := func(names ...string) {
		for _, name := range names {
			if strings.Contains(name, ".") {
				claims = append(claims, claim{Names: []string{name}})
			}
		}
	}
	for _, row := range file.Types {
		exist(slices.Concat(row.Names, row.Instances)...)
		// A method may belong to only one of a type's names.
		for _, method := range slices.Concat(row.Methods, row.Closers) {
			claims = append(claims, claim{Names: membersOf(row.Names, method)})
		}
	}
	for _, row := range file.Calls {
		for _, name := range row.Names {
			exist(name)
			// A method's row counts for all the names of its type. What imitates a built-in type names its parameters as it likes.
			names, method := []string{name}, LastName(name)
			if owner := set.Type(strings.TrimSuffix(name, "."+method)); owner != nil && !strings.HasPrefix(name, "builtins.") {
				names = membersOf(owner.Names, method)
			}
			if len(row.Params) > 0 {
				claims = append(claims, claim{names, row.Params, row.PositionalOnly})
			}
			for _, keyword := range row.KeyedBy {
				if len(row.Params) > 0 {
					claims = append(claims, claim{names, append(slices.Clip(row.Params), keyword), row.PositionalOnly})
				}
			}
		}
	}
	for _, entry := range file.Entries {
		exist(slices.Concat(entry.Decorators, entry.Registrars, entry.Classes)...)
		for _, method := range slices.Concat(entry.Methods, entry.Rarely) {
			if !slices.Contains(byProtocol, method) {
				claims = append(claims, claim{Names: membersOf(entry.Classes, method)})
			}
		}
	}
	for _, lists := range []any{file.Growth, file.Uses} {
		for i := range reflect.TypeOf(lists).NumField() {
			for _, name := range reflect.ValueOf(lists).Field(i).Seq2() {
				exist(name.String())
			}
		}
	}
	return claims
}

func askPython(t *testing.T, claims []claim) (verdicts []verdict) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs Python")
	}
	input, err := json.Marshal(claims)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), specimen.Interpreter(), "-I", "-B", "testdata/agree.py")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	if err == nil {
		err = json.Unmarshal(output, &verdicts)
	}
	if err != nil || len(verdicts) != len(claims) {
		t.Fatalf("%d answers to %d claims, and the error %v", len(verdicts), len(claims), err)
	}
	return verdicts
}

// TestRowsAgree has a subtest for each package that a row names, which is skipped if Python lacks that.
func TestRowsAgree(t *testing.T) {
	set, err := Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	var claims []claim
	for _, file := range builtInFiles(t) {
		claims = append(claims, claimsOf(set, file)...)
	}
	var packages []string
	byPackage := map[string][]verdict{}
	for i, v := range askPython(t, claims) {
		top, _, _ := strings.Cut(claims[i].Names[0], ".")
		if byPackage[top] == nil {
			packages = append(packages, top)
		}
		byPackage[top] = append(byPackage[top], v)
	}
	for _, top := range packages {
		t.Run(top, func(t *testing.T) {
			for _, v := range slices.Compact(byPackage[top]) {
				if v.Fault != "" {
					t.Error(v.Fault)
				}
			}
			t.Logf("%d claims", len(byPackage[top]))
			if slices.ContainsFunc(byPackage[top], func(v verdict) bool { return v.Missing != "" }) {
				if os.Getenv("CI") == "true" && slices.Contains(installed, top) {
					t.Fatalf("Python lacks %s", top)
				}
				t.Skipf("Python lacks %s", top)
			}
		})
	}
}

func TestDisagreementsAreFound(t *testing.T) {
	tests := []struct {
		claim
		want string
	}{
		{claim{Names: []string{"weakref.finalise"}}, "does not exist"},
		{claim{Names: []string{"weakref.nothing_*"}}, "does not exist"},
		{claim{Names: []string{"logging.Logger.__call__"}}, "does not exist"},
		{claim{[]string{"concurrent.futures.Future.set_result"}, []string{"value"}, 0}, "is `result`, not `value`"},
		{claim{[]string{"concurrent.futures.Future.set_result"}, []string{"result", "extra"}, 0}, "no parameter `extra`"},
		{claim{[]string{"concurrent.futures.Future.set_result"}, []string{"result"}, 1}, "can be passed as a keyword"},
		{claim{[]string{"weakref.finalize"}, []string{"obj", "func"}, 0}, "`obj` is positional only"},
		{claim{[]string{"threading.Thread"}, []string{"target"}, 0}, "is `group`, not `target`"},
	}
	var claims []claim
	for _, test := range tests {
		claims = append(claims, test.claim)
	}
	for i, v := range askPython(t, claims) {
		if !strings.Contains(v.Fault, tests[i].want) {
			t.Errorf("%v: the fault is %q, want %q", claims[i], v.Fault, tests[i].want)
		}
	}
}
