package model

import "testing"

func TestNamesResemble(t *testing.T) {
	names := Names{"copy", "builtins.tuple", "pickle.dumps", "dill.dump"}
	imports := func(top string) bool { return top == "pickle" }
	for name, want := range map[string]bool{"copy": true, "tuple": true, "dumps": true, "dump": false, "umps": false, "opy": false, "": false} {
		if got := names.Resemble(name, imports); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

func TestUsesAddUp(t *testing.T) {
	file, err := Decode([]byte("format = 1\n[uses]\ndeep-copiers = ['bus.snapshot']\n"))
	if err != nil {
		t.Fatal(err)
	}
	set, err := Load(nil, file)
	if err != nil {
		t.Fatal(err)
	}
	if copiers := set.Uses.DeepCopiers; !copiers.Has("bus.snapshot") || !copiers.Has("deepcopy") {
		t.Errorf("got %v", copiers)
	}
}

func TestHooksThatGetTheirHolder(t *testing.T) {
	set, err := Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	linear := set.Type("torch.nn.Linear")
	for method, want := range map[string]bool{"register_forward_hook": true, "_register_load_state_dict_pre_hook": false} {
		if got := linear.PassesHolder(linear.Member(method).Calls[0].Holds[0].Via); got != want {
			t.Errorf("%s: got %v", method, got)
		}
	}
}
