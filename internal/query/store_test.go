package query

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"unleak/internal/overlay"
)

// A world is a small language over a Store. A file is a list of parts, as in "f=one,b:h g=two". The summary of
// "a:f" reads that part of file a. Its value is the words of the part, each name with a colon replaced
// by that summary. Its hash leaves capital letters out, which stand for places: only a use with "!" sees them.
// The check of a file uses the summary of its part "main".
type world struct {
	*testing.T
	files map[string]string
	index Index
	graph *Graph
}

func newWorld(t *testing.T, files map[string]string) *world {
	return &world{T: t, files: maps.Clone(files)}
}

type run struct {
	*Store
	world  *world
	values map[string]string
	// log has what was computed, and "graph" if that was loaded.
	log []string
}

func (w *world) part(path string, name uint64) string {
	for _, part := range strings.Fields(w.files[path]) {
		if label, text, _ := strings.Cut(part, "="); Key([]byte(label)) == name {
			return text
		}
	}
	return ""
}

func (w *world) open() *run {
	r := &run{world: w, values: map[string]string{}}
	view := overlay.New(func(path string) ([]byte, bool) { text, ok := w.files[path]; return []byte(text), ok })
	r.Store = NewStore(view, w.index, func() *Graph { r.log = append(r.log, "graph"); return w.graph })
	r.Digest = func(path string, name uint64) uint64 { return Key([]byte(w.part(path, name))) }
	return r
}

func placeless(value string) string {
	return strings.Map(func(c rune) rune {
		if 'A' <= c && c <= 'Z' {
			return -1
		}
		return c
	}, value)
}

func (r *run) read(trace *Trace, path string, name uint64) string {
	found := r.View.Probe(path)
	if trace.Add(Read(Input{path, Exists, uint64(found)}, nil)); found == overlay.Absent {
		return "absent"
	}
	_, sum, _ := r.View.Read(path)
	if name != Text {
		sum = r.Digest(path, name)
	}
	trace.Add(Read(Input{path, name, sum}, nil))
	return r.world.part(path, name)
}

func (r *run) evaluate(text string) (value string, uses []Use) {
	for _, word := range strings.Split(text, ",") {
		if name, exact := strings.CutSuffix(word, "!"); strings.Contains(name, ":") {
			if word, uses = r.summary(name), append(uses, Use{Key([]byte(name)), exact}); !exact {
				word = placeless(word)
			}
		}
		value += word
	}
	return value, uses
}

func (r *run) summary(name string) string {
	if value, known := r.values[name]; known {
		return value
	}
	if value, stands := r.Recall(Key([]byte(name))); stands {
		return string(value)
	}
	var trace Trace
	path, label, _ := strings.Cut(name, ":")
	value, uses := r.evaluate(r.read(&trace, path, Key([]byte(label))))
	result := &Result{Key: Key([]byte(name)), Question: []byte(name), Value: []byte(value), Hash: Key([]byte(placeless(value)))}
	r.Keep([]*Result{result}, []*Trace{&trace}, uses)
	r.values[name], r.log = value, append(r.log, name)
	return value
}

func (r *run) check(path string) string {
	report := r.Settled(path)
	if report == nil {
		report = r.Verify(path, func(question []byte) { r.summary(string(question)) })
	}
	if report == nil {
		var trace Trace
		r.read(&trace, path, Text)
		value, uses := r.evaluate(r.world.part(path, Key([]byte("main"))))
		report, r.log = &Report{Unread: []Failure{{Cause: value}}}, append(r.log, path)
		r.KeepReport(path, report, &trace, uses)
	}
	return report.Unread[0].Cause
}

// run checks the files, compares each result with that of a world without a past, and returns what was computed.
func (w *world) run(paths string) string {
	w.Helper()
	r := w.open()
	for _, path := range strings.Fields(paths) {
		if got, want := r.check(path), newWorld(w.T, w.files).open().check(path); got != want {
			w.Fatalf("%s gives %q, want %q, in %q", path, got, want, w.files)
		}
	}
	log := strings.Join(r.log, " ")
	if r.Outdated() {
		w.index, w.graph = r.Next()
	}
	return log
}

func (w *world) expect(paths, want string) {
	w.Helper()
	if got := w.run(paths); got != want {
		w.Errorf("checking %s computes %q, want %q", paths, got, want)
	}
}

var layers = map[string]string{"low": "f=one,A g=two", "mid": "f=low:f", "top": "main=mid:f", "exact": "main=low:f!", "apart": "main=new:f"}

const (
	checked = "top exact apart"
	cold    = "low:f mid:f top exact new:f apart"
)

func TestAnEditRecomputesWhatItReaches(t *testing.T) {
	for _, c := range []struct{ what, path, text, computed string }{
		{"nothing", "low", layers["low"], ""},
		{"a part that nothing has read", "low", "f=one,A g=three", "graph"},
		{"a part, to the same value", "low", "f=o,ne,A", "graph low:f"},
		{"a place", "low", "f=one,B", "graph low:f exact"},
		{"a value", "low", "f=uno,A", "graph low:f mid:f top exact"},
		{"a new use", "mid", "f=low:f,low:g", "graph low:g mid:f top"},
		{"a checked file", "top", "main=mid:f spare=1", "graph top"},
		{"a file that was missing", "new", "f=here", "graph new:f apart"},
	} {
		t.Run(c.what, func(t *testing.T) {
			w := newWorld(t, layers)
			w.expect(checked, cold)
			w.files[c.path] = c.text
			w.expect(checked, c.computed)
			w.expect(checked, "")
		})
	}
}

func TestWhatARunDoesNotCheckIsCarried(t *testing.T) {
	for _, c := range []struct{ what, low, then string }{
		{"settled", layers["low"], ""},
		{"to be verified", "f=one,B", "graph"},
		{"stale", "f=uno", "graph mid:f top"},
	} {
		t.Run(c.what, func(t *testing.T) {
			w := newWorld(t, layers)
			w.run(checked)
			w.files["low"], w.files["more"] = c.low, "main=low:f"
			w.run("more")
			w.expect("top", c.then)
			w.expect("top more", "")
		})
	}
}

func TestAnUnseenChangeDoesNotSettle(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.files["new"] = "f=here"
	w.expect("top", "graph")
	w.expect("exact", "graph")
	w.expect("apart", "graph new:f apart")
}

func TestAStaleFileIsStillCarried(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.files["top"] += " spare=1"
	w.files["more"] = "main=top:spare"
	w.run("more")
	w.expect("top", "graph top")
}

func TestAnEditedFileIsNotSettledByTheOthers(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.files["top"] += " spare=1"
	r := w.open()
	if r.Outdated() || r.Settled("top") != nil {
		t.Error("it is settled")
	}
	if _, version := r.View.Seen("low"); version.Sum != 0 {
		t.Error("the other files were read in vain")
	}
}

func TestNextHasEachResultOnce(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.files["apart"] += " spare=1"
	if w.run(checked); len(w.graph.Key) != 6 {
		t.Errorf("%d results", len(w.graph.Key))
	}
}

func TestADeletedFileIsDropped(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	delete(w.files, "top")
	w.run("exact")
	var paths []string
	for _, f := range w.index.Files {
		paths = append(paths, fmt.Sprint(f.Path, " ", f.Checked))
	}
	if slices.Sort(paths); strings.Join(paths, ", ") != "apart true, exact true, low false, new false" || len(w.graph.Key) != 4 {
		t.Errorf("%d results are left, and %q", len(w.graph.Key), paths)
	}
}

func TestALostGraphIsRebuilt(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.graph = nil
	w.expect(checked, "")
	w.files["top"] += " spare=1"
	w.expect("top", "graph low:f mid:f top")
	w.expect(checked, "graph exact new:f apart")
}

func TestWhatARunSaysOfItself(t *testing.T) {
	w := newWorld(t, layers)
	isNew := w.open().IsNew()
	w.run(checked)
	r := w.open()
	if r.check("top"); !isNew || r.IsNew() || r.Outdated() || r.Path(PathKey("low")) != "low" || r.Path(1) != "" {
		t.Error("a run that has found nothing new has something to save")
	}
	w.files["low"] = "f=one,B"
	r = w.open()
	if r.Settled("top"); !r.Outdated() {
		t.Error("a new version of a file is not worth saving")
	}
	r.check("top")
	r.check("exact")
	if computed, verified, stored := r.Effort(); computed != 2 || verified != 1 || stored != 6 || r.Checked("top") || !r.Checked("exact") {
		t.Errorf("%d computed, %d verified, %d stored", computed, verified, stored)
	}
}

func TestRecallRecomputesNothing(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.files["low"] = "f=one,B"
	r := w.open()
	_, before := r.Recall(Key([]byte("mid:f")))
	r.check("exact")
	value, after := r.Recall(Key([]byte("mid:f")))
	if _, unknown := r.Recall(1); before || !after || unknown || string(value) != "one" {
		t.Errorf("it stands before its callee is recomputed: %t, and after: %t", before, after)
	}
}

func TestAComponentStandsOrFallsTogether(t *testing.T) {
	w := newWorld(t, layers)
	r := w.open()
	var one, other, check Trace
	r.read(&one, "mid", Text)
	r.read(&other, "top", Text)
	r.read(&check, "apart", Text)
	_, uses := r.evaluate("low:f")
	r.Keep([]*Result{{Key: 1, Value: []byte("one")}, {Key: 2, Value: []byte("other")}}, []*Trace{&one, &other}, uses)
	r.KeepReport("apart", &Report{}, &check, []Use{{Key: 1}, {Key: 2}})
	w.index, w.graph = r.Next()
	if got := len(w.graph.Uses.Items); got != 5 {
		t.Errorf("%d uses are stored, want the callee's once", got)
	}
	for path, want := range map[string]bool{"exact": true, "mid": false, "top": false, "low": false} {
		w.files = maps.Clone(layers)
		w.files[path] = "f=edited"
		r = w.open()
		report := r.Verify("apart", func(question []byte) { r.summary(string(question)) })
		_, first := r.Recall(1)
		if _, second := r.Recall(2); first != want || second != want || (report != nil) != want {
			t.Errorf("after an edit of %s, the members stand: %t, %t", path, first, second)
		}
	}
}

func TestAComponentIsKeptWhole(t *testing.T) {
	w := newWorld(t, layers)
	r := w.open()
	var check Trace
	r.read(&check, "apart", Text)
	r.summary("mid:f")
	r.Keep([]*Result{{Key: 1}, {Key: 2}}, nil, nil)
	r.Keep([]*Result{{Key: 3}, {Key: 4}}, nil, nil)
	r.KeepReport("apart", &Report{}, &check, []Use{{Key: 2}, {Key: Key([]byte("low:f"))}})
	for _, run := range []string{"that made it", "after that"} {
		w.index, w.graph = r.Next()
		r = w.open()
		if _, kept := r.Recall(1); !kept || len(w.graph.Key) != 5 {
			t.Errorf("the run %s leaves %d results, and the other member: %t", run, len(w.graph.Key), kept)
		}
	}
	delete(w.files, "apart")
	r = w.open()
	r.Settled("apart")
	r.View.Probe("apart")
	if _, graph := r.Next(); len(graph.Key) != 0 {
		t.Errorf("%d results are left of a deleted file", len(graph.Key))
	}
}

// An edit elsewhere can make a function part of a recursion, so that it is computed although it stands.
func TestAResultThatIsComputedAllTheSameCounts(t *testing.T) {
	w := newWorld(t, layers)
	w.run(checked)
	w.files["low"] = "f=one,B"
	r := w.open()
	r.Keep([]*Result{{Key: Key([]byte("mid:f")), Value: []byte("other"), Hash: 1}}, nil, nil)
	if r.Verify("top", func(question []byte) { r.summary(string(question)) }) != nil {
		t.Error("the check stands")
	}
}

func TestAnyEditsGiveWhatNoPastGives(t *testing.T) {
	const files = 5
	for seed := range uint64(60) {
		random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t, map[string]string{})
		// A file uses only those after it, so that there is no recursion.
		word := func(file int) string {
			if random.IntN(3) == 0 {
				return []string{"x", "y", "xA", "xB"}[random.IntN(4)]
			}
			return fmt.Sprintf("file%d:%c%s", file+1+random.IntN(2), 'f'+random.IntN(2), strings.Repeat("!", random.IntN(2)))
		}
		parts := map[int]map[string]string{}
		for range 40 {
			file := random.IntN(files)
			if parts[file] == nil {
				parts[file] = map[string]string{"main": word(file), "f": word(file), "g": word(file)}
			}
			parts[file][[]string{"main", "f", "g"}[random.IntN(3)]] = word(file) + "," + word(file)
			w.files[fmt.Sprint("file", file)] = fmt.Sprintf("main=%s f=%s g=%s", parts[file]["main"], parts[file]["f"], parts[file]["g"])
			if random.IntN(10) == 0 {
				delete(w.files, fmt.Sprint("file", file))
			}
			paths := slices.DeleteFunc(slices.Sorted(maps.Keys(w.files)), func(string) bool { return random.IntN(2) == 0 })
			random.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
			w.run(strings.Join(paths, " "))
		}
	}
}

func TestWhatThisRunHasComputedIsNotRecalled(t *testing.T) {
	view := overlay.New(func(string) ([]byte, bool) { return nil, true })
	keep := func(s *Store) { s.Keep([]*Result{{Key: 1, Question: []byte("q"), Value: []byte("v")}}, nil, nil) }
	first := NewStore(view, Index{}, nil)
	keep(first)
	first.KeepReport("m.py", &Report{}, &Trace{}, []Use{{Key: 1}})
	index, graph := first.Next()
	second := NewStore(view, index, func() *Graph { return graph })
	_, before := second.Recall(1)
	keep(second)
	if _, after := second.Recall(1); !before || after {
		t.Errorf("recalled %t before it was computed again, and %t after", before, after)
	}
}
