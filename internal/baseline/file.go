package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// version rises with a change to the layout or the hash under which older files would be misread.
const version = 1

type entry struct {
	key
	record
}

// Load reads the baseline at path. Each error names the file and says what to
// do; that for a missing file is an fs.ErrNotExist.
func Load(path string) (*Baseline, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("baseline %q: %w; make it with --write-baseline", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the baseline: %w", err)
	}
	b, err := empty(path)
	if err != nil {
		return nil, err
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // These decoders replace what is invalid.
	if err := b.decode(data); err != nil {
		return nil, fmt.Errorf("baseline %q: %w", path, err)
	}
	return b, nil
}

func empty(path string) (*Baseline, error) {
	path, err := filepath.Abs(path)
	return &Baseline{folder: resolved(filepath.Dir(path)), records: map[key]record{}, beside: map[key]int{}}, err
}

func (b *Baseline) decode(data []byte) error {
	// The version is read first, since a later one may lay the rest out otherwise.
	var file struct {
		Version  int             `json:"unleak-baseline"`
		Findings json.RawMessage `json:"findings"`
	}
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch err := json.Unmarshal(data, &file); {
	case errors.As(err, &syntax):
		return damaged("line %d: %v", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return damaged("%q is not a whole number", mistyped.Field)
	case err != nil || file.Version < 1:
		return errors.New(`not a baseline: it has no "unleak-baseline" version; name another file`)
	case file.Version > version:
		return fmt.Errorf("format %d is newer than this unleak reads (%d); upgrade unleak", file.Version, version)
	}
	var entries []entry
	if err := json.Unmarshal(file.Findings, &entries); err != nil {
		return damaged(`"findings" is not a list of entries`)
	}
	for i, e := range entries {
		if e.Path == "" || e.Code == "" || e.Hash == "" || e.Count < 1 {
			return damaged("entry %d needs a path, a code, a hash and a count above 0", i+1)
		}
		// A merge that keeps both sides repeats an entry, not the finding.
		if e.Count > b.records[e.key].Count {
			b.records[e.key] = e.record
		}
	}
	for k, r := range b.records {
		for _, hash := range r.Beside {
			// A note can stand behind a warning on its line, but no warning behind a note.
			b.beside[key{k.Path, k.Scope, k.Code, hash, true}]++
			if !k.Note {
				b.beside[key{k.Path, k.Scope, k.Code, hash, false}]++
			}
		}
	}
	return nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("damaged: %s; mend it, or delete it and use --write-baseline", fmt.Sprintf(format, args...))
}

// encode gives each entry a line, so that a diff shows one line for one finding.
func (b *Baseline) encode() []byte {
	keys := slices.SortedFunc(maps.Keys(b.records), func(x, y key) int {
		return cmp.Or(strings.Compare(x.Path, y.Path), strings.Compare(x.Scope, y.Scope), strings.Compare(fmt.Sprint(x), fmt.Sprint(y)))
	})
	out := fmt.Appendf(nil, "{\n  \"unleak-baseline\": %d,\n  \"findings\": [", version)
	for i, k := range keys {
		if i > 0 {
			out = append(out, ',')
		}
		line, _ := json.Marshal(entry{k, b.records[k]}) // Strings and numbers cannot fail.
		out = fmt.Appendf(out, "\n    %s", line)
	}
	return append(out, "\n  ]\n}\n"...)
}

func (b *Baseline) save(path string) error {
	_, absent := os.Stat(path)
	err := os.MkdirAll(b.folder, 0o777)
	if err == nil {
		err = atomic.WriteFile(resolved(path), bytes.NewReader(b.encode()))
	}
	if err == nil && absent != nil {
		err = os.Chmod(path, 0o644) // It was made as a private temporary file.
	}
	if err != nil {
		return fmt.Errorf("cannot write the baseline %q: %w", path, err)
	}
	return nil
}
