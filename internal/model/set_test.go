package model

import (
	"slices"
	"testing"
)

const busModel = `
format = 1
library = "bus"

[[type]]
names = ["bus.Bus", "bus.core.Bus"]
traits = ["sequence"]
costly = "a bus"
items = "builtins.int"
methods = ["emit"]
closers = ["on_halt"]
attributes = { parent = "bus.Bus" }

[[type]]
names = ["bus.Bus"]
versions = "<2"
traits = ["hides-attributes"]

[[type]]
names = ["bus.LocalBus"]
bases = ["bus.core.Bus"]

[[call]]
names = ["bus.Bus.listen_on_bus"]
distinctive = "imported"

[[call]]
names = ["bus.Bus.listen_on_bus"]
versions = "<2"

[[call]]
names = ["bus.Bus.leave_bus"]
distinctive = "always"

[[call]]
names = ["bus.shared.default"]
returns = "bus.LocalBus"
`

func loadBus(t *testing.T, declared string) *Set {
	t.Helper()
	file, err := Decode([]byte(busModel))
	if err != nil {
		t.Fatal(err)
	}
	s, err := Load(map[string]string{"bus": declared}, file)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestNames(t *testing.T) {
	s := loadBus(t, "")
	if bus := s.Type("bus.Bus"); bus == nil || s.Type("bus.core.Bus") != bus {
		t.Error("a row's names are not one type")
	}
	if calls := s.Calls("bus.shared.default"); len(calls) != 1 || calls[0].Returns != "bus.LocalBus" {
		t.Errorf("got the calls %v", calls)
	}
	for name, want := range map[string]struct{ described, namespace bool }{
		"bus": {false, true}, "bus.shared": {false, true}, "bus.shared.default": {true, false},
		"bus.Bus": {true, false}, "bus.Bus.leave_bus": {false, false}, "bus.other": {false, false},
	} {
		if s.Describes(name) != want.described || s.IsNamespace(name) != want.namespace {
			t.Errorf("%s: described = %t and namespace = %t, want %+v", name, s.Describes(name), s.IsNamespace(name), want)
		}
	}
}

func TestSubclassInherits(t *testing.T) {
	s := loadBus(t, "")
	bus, local := s.Type("bus.Bus"), s.Type("bus.LocalBus")
	if !local.Is(Sequence) || local.Is(Mapping) || local.Costly != "a bus" || local.Items != "builtins.int" || !slices.Equal(local.Closers, []string{"on_halt"}) {
		t.Errorf("got %+v", local)
	}
	if emit := local.Member("emit"); emit == nil || !emit.Method || emit.Owner != bus || !s.IsMethod("emit") {
		t.Errorf("emit is %+v", emit)
	}
	if parent := local.Member("parent"); parent == nil || parent.Method || parent.Type != bus {
		t.Errorf("parent is %+v", parent)
	}
	if local.Member("absent") != nil || s.Type("bus.Absent").Member("emit") != nil {
		t.Error("found a member that no row declares")
	}
}

func TestGuesses(t *testing.T) {
	s := loadBus(t, "")
	bus := s.Type("bus.Bus")
	for method, want := range map[string][]Guess{
		"listen_on_bus": {{Type: bus, Import: "bus"}}, "leave_bus": {{Type: bus}}, "emit": nil,
	} {
		if got := s.Guesses(method); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", method, got, want)
		}
	}
}

func TestVersionedRowsAdd(t *testing.T) {
	for declared, want := range map[string][]string{">=1.8.*": {"bus", "bus <2"}, ">=2": {"bus"}, "": {"bus"}} {
		bus := loadBus(t, declared).Type("bus.Bus")
		var sources []string
		for _, call := range bus.Member("listen_on_bus").Calls {
			sources = append(sources, call.Source)
		}
		if !slices.Equal(sources, want) || !bus.Is(Sequence) || bus.Is(HidesAttributes) != (len(want) == 2) {
			t.Errorf("%q: got rows from %q and the type %+v, want rows from %q", declared, sources, bus, want)
		}
	}
}

// The built-in rows are decoded once, and shared by every Load.
func TestLoadLeavesNoTrace(t *testing.T) {
	for _, declared := range []string{"==0.22.2", "==0.23.3"} {
		s, err := Load(map[string]string{"tokenizers": declared})
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Type("tokenizers.Tokenizer").Is(HidesAttributes); got != (declared == "==0.22.2") {
			t.Errorf("tokenizers%s: hides its attributes = %t", declared, got)
		}
	}
}

func TestPatterns(t *testing.T) {
	patterns := Patterns{"close", "remove_*", "*_cls", "*hook*", "__exit__"}
	for name, want := range map[string]bool{
		"close": true, "_close": true, "closed": false, "__close__": false, "remove_all": true, "remove": false,
		"model_cls": true, "cls_name": false, "unhooked": true, "__exit__": true, "exit": false,
	} {
		if got := patterns.Match(name); got != want {
			t.Errorf("Match(%q) = %t, want %t", name, got, want)
		}
	}
}
