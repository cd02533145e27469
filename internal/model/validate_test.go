package model

import (
	"strings"
	"testing"
)

func TestBadFilesAreRefused(t *testing.T) {
	const (
		typeRow = "format = 1\n[[type]]\nnames = ['lib.T']\n"
		callRow = "format = 1\n[[call]]\nnames = ['lib.f']\nparams = ['x']\n"
	)
	for name, c := range map[string]struct{ text, want string }{
		"empty":             {"", "format = 1"},
		"later format":      {"format = 2", "format = 1"},
		"not TOML":          {"format = ", "toml"},
		"unknown field":     {callRow + "keeps = true", "missing in the target struct"},
		"no names":          {"format = 1\n[[type]]", "needs `names`"},
		"empty name":        {"format = 1\n[[call]]\nnames = ['']", "needs `names`"},
		"versions":          {typeRow + "versions = 'recent'", `lib.T: "recent" is not a version range`},
		"trait":             {typeRow + "traits = ['shiny']", `lib.T: unknown trait "shiny"`},
		"action":            {callRow + "does = 'magic'", `lib.f: unknown action "magic"`},
		"distinctive":       {callRow + "distinctive = 'yes'", `not "yes"`},
		"role":              {callRow + "holds = [{holder = 'result', value = 'x', as = 'pet'}]", `unknown role "pet"`},
		"process, no via":   {callRow + "holds = [{holder = 'process', value = 'x'}]", "needs `via`"},
		"held operand":      {callRow + "holds = [{holder = 'result', value = 'y[]'}]", `"y[]" is not one of the params`},
		"no holder":         {callRow + "holds = [{value = 'x'}]", `"" is not one of the params`},
		"while operand":     {callRow + "holds = [{holder = 'result', value = 'x', while = 'y'}]", `"y" is not one of the params`},
		"released operand":  {callRow + "releases = [{holder = 'y'}]", `"y" is not one of the params`},
		"given operand":     {callRow + "gives = ['y']", `"y" is not one of the params`},
		"base":              {typeRow + "bases = ['lib.Gone']", `lib.T names the type "lib.Gone"`},
		"items":             {typeRow + "items = 'lib.Gone'", `lib.T names the type "lib.Gone"`},
		"attribute":         {typeRow + "attributes = {a = 'lib.Gone'}", `lib.T names the type "lib.Gone"`},
		"function's result": {callRow + "returns = 'lib.Gone'", `lib.f returns "lib.Gone"`},
		"method's result":   {typeRow + "[[call]]\nnames = ['lib.T.m']\nreturns = 'lib.Gone'", `lib.T.m returns "lib.Gone"`},
		"circular bases":    {typeRow + "bases = ['lib.U']\n[[type]]\nnames = ['lib.U']\nbases = ['lib.T']", "lib.T is its own base"},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := Decode([]byte(c.text))
			if err == nil {
				_, err = Load(nil, file)
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}
