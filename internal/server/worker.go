package server

import (
	"bytes"
	"context"
	"maps"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"unleak/internal/driver"
	"unleak/internal/report"
)

const (
	// The disk is polled, since not every editor watches it, and none watches outside its workspace.
	pollInterval = time.Second
	// pollShare holds polling to a hundredth of a core, however many files there are.
	pollShare = 100
	// restInterval is the pause in typing after which memory goes back to the system.
	restInterval = 2 * time.Second
)

// worker has all that follows from the open text. Only its own goroutine uses it.
type worker struct {
	server *server
	conn   *jsonrpc2.Conn
	pages  pages

	// checked is the context of the text that files have been checked for, or nil.
	checked context.Context
	// files are by path.
	files map[string]*file
	// published has what the client shows, by URI.
	published map[string]publication
	// said has the messages of the latest check, which are not repeated.
	said map[messageParams]bool
	rest *time.Timer
}

// publication is the diagnostics of a text. One that is closed and opened again is another, whatever its version.
type publication struct {
	text        text
	diagnostics []diagnostic
}

func newWorker(s *server, conn *jsonrpc2.Conn) *worker {
	return &worker{server: s, conn: conn, pages: pages{folder: s.Pages}, published: map[string]publication{}, rest: time.NewTimer(restInterval)}
}

func (w *worker) run() {
	poll := time.NewTimer(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-w.conn.DisconnectNotify():
			return
		case <-w.server.wake:
		case <-w.server.saved:
			w.look()
		case <-poll.C:
			began := time.Now()
			w.look()
			poll.Reset(max(pollInterval, pollShare*time.Since(began)))
		case <-w.rest.C:
			giveBack()
		}
		w.catchUp()
	}
}

// giveBack returns to the system all that the next check does not rest on. The stages keep their workspaces in
// pools, where they grow with each larger function that is met, and a pool lets go only at the second collection.
func giveBack() {
	runtime.GC()
	debug.FreeOSMemory()
}

// look has the files checked again if the disk has changed.
func (w *worker) look() {
	if outdated, _ := guarded(func() (any, error) { return w.server.Checker.Outdated(w.unsaved), nil }); outdated == true {
		w.checked = nil
	}
}

func (w *worker) unsaved(path string) ([]byte, bool) {
	if f := w.files[path]; f != nil {
		return f.data, true
	}
	return nil, false
}

// catchUp returns when the latest text is checked and no question waits, or when there is newer text to be woken for.
func (w *worker) catchUp() {
	for s := w.server; ; {
		s.mu.Lock()
		ctx, open := s.current, s.open
		var next *question
		if ctx == w.checked && len(s.waiting) > 0 {
			next, s.waiting = s.waiting[0], s.waiting[1:]
		}
		s.mu.Unlock()
		switch {
		case next != nil:
			result, err := guarded(func() (any, error) { return w.answer(ctx, open, next) })
			reply(w.conn, next.id, result, err)
		case ctx == w.checked || ctx.Err() != nil:
			return
		default:
			w.check(ctx, open)
		}
	}
}

var errModified = &jsonrpc2.Error{Code: codeContentModified, Message: "the text has changed"}

func (w *worker) answer(ctx context.Context, open documents, q *question) (any, error) {
	doc := open.holding(q.uri)
	switch {
	case doc != q.asked:
		return nil, errModified
	case doc == nil || w.files[doc.path] == nil || w.files[doc.path].document != doc:
		return nil, nil
	}
	return q.answer(w, ctx, w.files[doc.path], doc.indexOf(q.uri))
}

// check publishes the diagnostics of each document as it is done, until ctx ends.
func (w *worker) check(ctx context.Context, open documents) {
	defer w.rest.Reset(restInterval)
	said := map[messageParams]bool{}
	say := func(method string, message messageParams) {
		if !w.said[message] && !said[message] {
			w.notify(method, message)
		}
		said[message] = true
	}
	earlier, complete := w.files, w.checked != nil
	w.checked = nil
	_, err := guarded(func() (any, error) {
		paths := w.prepare(open)
		// A key in a half-typed line moves the findings, and changes nothing that is analysed.
		if complete && maps.EqualFunc(earlier, w.files, func(a, b *file) bool { return bytes.Equal(a.data, b.data) }) {
			for _, path := range paths {
				w.show(w.files[path], earlier[path].outcome)
			}
			said = w.said
			return nil, nil
		}
		return nil, w.server.Checker.Check(ctx, paths, w.unsaved, func(path string, outcome driver.Outcome) {
			if outcome.Err != nil {
				say("window/showMessage", messageParams{errorMessage, "unleak: " + report.Notice(outcome.Err)})
			}
			for _, warning := range outcome.Warnings {
				say("window/logMessage", messageParams{warningMessage, report.Printable(warning)})
			}
			if ctx.Err() == nil {
				w.show(w.files[path], outcome)
			}
		})
	})
	if ctx.Err() != nil {
		maps.Copy(said, w.said)
	} else if w.checked = ctx; err != nil {
		// What was kept may be the cause, and what is shown is of other text.
		w.server.Checker.Forget()
		w.prepare(nil)
		say("window/showMessage", messageParams{errorMessage, "unleak: " + report.Notice(err)})
	}
	w.said = said
}

// prepare makes the files those of the documents, and takes back the diagnostics of any other.
// Of two documents with one path, the one that was edited last counts.
func (w *worker) prepare(open documents) (paths []string) {
	files, shown := map[string]*file{}, map[string]bool{}
	for _, doc := range open {
		if doc.path != "" && files[doc.path] == nil {
			files[doc.path], paths = newFile(doc, w.files[doc.path]), append(paths, doc.path)
			for _, c := range doc.cells {
				shown[c.URI] = true
			}
		}
	}
	w.files = files
	for _, uri := range slices.Sorted(maps.Keys(w.published)) {
		if !shown[uri] {
			delete(w.published, uri)
			w.notify("textDocument/publishDiagnostics", publishParams{URI: uri, Diagnostics: []diagnostic{}})
		}
	}
	return paths
}

// show sends the diagnostics of each cell whose text or diagnostics are new.
func (w *worker) show(f *file, outcome driver.Outcome) {
	f.outcome, f.marks = outcome, w.marksOf(f, outcome)
	for i, c := range f.cells {
		diagnostics := []diagnostic{}
		for _, m := range f.marks {
			if m.cell == i {
				diagnostics = append(diagnostics, m.diagnostic)
			}
		}
		if old := w.published[c.URI]; old.text != c.text || !reflect.DeepEqual(old.diagnostics, diagnostics) {
			w.published[c.URI] = publication{c.text, diagnostics}
			w.notify("textDocument/publishDiagnostics", publishParams{c.URI, c.Version, diagnostics})
		}
	}
}

func (w *worker) notify(method string, params any) {
	_ = w.conn.Notify(context.Background(), method, params) // As in reply.
}
