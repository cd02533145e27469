package promise

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A document is a JSON value's parts by their paths, such as "findings[].location.path".
type document map[string][]any

func index(value any) document {
	d := document{}
	d.add("", value)
	return d
}

func (d document) add(path string, value any) {
	d[path] = append(d[path], value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			d.add(path+"[]", item)
		}
	case map[string]any:
		for key, item := range value {
			d.add(member(path, key), item)
		}
	}
}

func member(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func decode(ts *testscript.TestScript, text string) document {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	ts.Check(decoder.Decode(&value))
	return index(value)
}

func recorded(ts *testscript.TestScript, name string) string {
	return ts.ReadFile(filepath.Join(ts.Getenv("RECORDED"), name))
}

// documents returns a recording, and the standard output that it is compared with.
func documents(ts *testscript.TestScript, name string) (then, now document) {
	return decode(ts, recorded(ts, name)), decode(ts, ts.ReadFile("stdout"))
}

func kind(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	case json.Number:
		if _, err := value.Int64(); err != nil {
			return "a fraction"
		}
		return "an integer"
	}
	return fmt.Sprintf("a %T", value)
}

// always reports whether every object that could have the field at path has it.
func (d document) always(path string) bool {
	parent := path[:max(strings.LastIndex(path, "."), 0)]
	lacks := func(value any) bool {
		object, ok := value.(map[string]any)
		_, has := object[strings.TrimPrefix(path[len(parent):], ".")]
		return ok && !has
	}
	return !slices.ContainsFunc(d[parent], lacks)
}

// fields is `fields RECORDING [OPTIONAL...]`: each recorded field is still written, with a type that it had, and
// always if it always was. Those that are named may also be null or absent in places.
func fields(ts *testscript.TestScript, args []string) error {
	then, now := documents(ts, args[0])
	optional := args[1:]
	var broken []error
	for _, path := range slices.Sorted(maps.Keys(then)) {
		kinds := map[string]bool{"null": slices.Contains(optional, path)}
		for _, value := range then[path] {
			kinds[kind(value)] = true
		}
		if len(now[path]) == 0 {
			broken = append(broken, fmt.Errorf("%s is gone", path))
		} else if i := slices.IndexFunc(now[path], func(value any) bool { return !kinds[kind(value)] }); i >= 0 {
			broken = append(broken, fmt.Errorf("%s is now %s", path, kind(now[path][i])))
		} else if then.always(path) && !now.always(path) && !slices.Contains(optional, path) {
			broken = append(broken, fmt.Errorf("%s is no longer always written", path))
		}
	}
	return errors.Join(broken...)
}

// values is `values PATH VALUE...`: the field has no value but these.
func values(ts *testscript.TestScript, args []string) error {
	now := decode(ts, ts.ReadFile("stdout"))
	if len(now[args[0]]) == 0 {
		return fmt.Errorf("there is no %s", args[0])
	}
	for _, value := range now[args[0]] {
		if !slices.Contains(args[1:], fmt.Sprint(value)) {
			return fmt.Errorf("%s is %v", args[0], value)
		}
	}
	return nil
}

// table returns the named fields of each item of a list.
func (d document) table(list string, columns ...string) (rows []string) {
	for _, item := range d[list] {
		var row []any
		for _, column := range columns {
			row = append(row, index(item)[column])
		}
		rows = append(rows, fmt.Sprint(row...))
	}
	return rows
}

// rows is `rows RECORDING LIST FIELD...`: each recorded item of the list is still there, with the same
// values in those fields. There may be more.
func rows(ts *testscript.TestScript, args []string) error {
	then, now := documents(ts, args[0])
	list, columns := args[1], args[2:]
	for _, column := range columns {
		if len(then[member(list, column)]) == 0 {
			return fmt.Errorf("the recording has no %s", member(list, column))
		}
	}
	return kept(then.table(list, columns...), now.table(list, columns...))
}

// lines is `lines RECORDING PATTERN`: every line matches, and each recorded line is still there with the same
// text in the pattern's groups. There may be more.
func lines(ts *testscript.TestScript, args []string) error {
	pattern := regexp.MustCompile(args[1])
	groups := func(text string) (rows []string) {
		for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			match := pattern.FindStringSubmatch(line)
			if match == nil {
				ts.Fatalf("a line has another shape: %q", line)
			}
			rows = append(rows, fmt.Sprint(match[1:]))
		}
		return rows
	}
	return kept(groups(recorded(ts, args[0])), groups(ts.ReadFile("stdout")))
}

func kept(then, now []string) error {
	var lost []error
	for _, row := range then {
		if i := slices.Index(now, row); i >= 0 {
			now = slices.Delete(now, i, i+1)
		} else {
			lost = append(lost, fmt.Errorf("gone or changed: %s", row))
		}
	}
	return errors.Join(lost...)
}

// hides is `hides RECORDING`: no finding of that JSON is shown. A baseline does not cover a file that was
// not checked, or a note that has become more.
func hides(ts *testscript.TestScript, args []string) error {
	then, now := documents(ts, args[0])
	place := []string{"code", "location.path", "location.cell", "location.start.line"}
	known := then.table("findings[]", place...)
	var shown []error
	for i, row := range now.table("findings[]", place...) {
		j := slices.Index(known, row)
		if j < 0 || now["findings[].code"][i] == "ULK000" {
			continue
		}
		if then["findings[].severity"][j] != "note" || now["findings[].severity"][i] == "note" {
			shown = append(shown, fmt.Errorf("shown again: %s", row))
		}
	}
	return errors.Join(shown...)
}

// reports is `reports CODE [NAME...]`: the JSON on standard output has that rule's findings in exactly
// these top-level definitions, or for one without a scope, files. Those of other rules do not matter.
func reports(ts *testscript.TestScript, args []string) error {
	d, found := decode(ts, ts.ReadFile("stdout")), map[string]bool{}
	for i, code := range d["findings[].code"] {
		if code == args[0] {
			name, _, _ := strings.Cut(cmp.Or(fmt.Sprint(d["findings[].scope"][i]), fmt.Sprint(d["findings[].location.path"][i])), ".")
			found[name] = true
		}
	}
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, slices.Sorted(slices.Values(args[1:]))) {
		return fmt.Errorf("%s is reported in %q", args[0], got)
	}
	return nil
}
