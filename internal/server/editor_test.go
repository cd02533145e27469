package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"

	"unleak/internal/driver"
	"unleak/internal/report"
	"unleak/internal/settings"
)

// editor is a client with a project on disk. It counts positions by its own means.
type editor struct {
	t    *testing.T
	root string
	conn *jsonrpc2.Conn
	// texts and versions are by name, which for a cell is "NOTEBOOK#ID".
	texts    map[string]string
	versions map[string]int

	mu        sync.Mutex
	published []publishParams
	messages  []string
}

// modern is what VS Code and Neovim can do.
var modern = object{"capabilities": object{
	"workspace": object{"workspaceEdit": object{"documentChanges": true}},
	"textDocument": object{
		"hover":      object{"contentFormat": []string{"markdown", "plaintext"}},
		"codeAction": object{"resolveSupport": object{"properties": []string{"edit"}}},
	},
}}

func newSession(t *testing.T) *driver.Session {
	t.Helper()
	session, err := driver.NewSession(settings.Flags{})
	if err != nil {
		t.Fatal(err)
	}
	return session
}

// serve returns the client's end of a pipe, and what Serve is to return.
func serve(t *testing.T, checker Checker) (net.Conn, <-chan error) {
	t.Helper()
	near, far := net.Pipe()
	ended, pages := make(chan error, 1), t.TempDir()
	var serving sync.WaitGroup
	serving.Go(func() { ended <- Serve(t.Context(), far, Options{Checker: checker, Version: "1.2.3", Pages: pages}) })
	t.Cleanup(func() {
		near.Close()
		serving.Wait()
	})
	return near, ended
}

func start(t *testing.T, files map[string]string) *editor {
	t.Helper()
	return startWith(t, files, newSession(t), modern)
}

func startWith(t *testing.T, files map[string]string, checker Checker, initialize object) *editor {
	t.Helper()
	e := &editor{t: t, root: filepath.Join(t.TempDir(), "my é app"), texts: map[string]string{}, versions: map[string]int{}}
	e.write("pyproject.toml", strict)
	for name, text := range files {
		e.write(name, text)
	}
	pipe, _ := serve(t, checker)
	e.conn = jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{}), e)
	e.call("initialize", object{"rootUri": e.uri(""), "capabilities": initialize["capabilities"], "initializationOptions": initialize["initializationOptions"]}, nil)
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var params struct {
		publishParams
		Message string
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil || params.Diagnostics == nil && params.Message == "" {
		e.t.Errorf("%s: %s: %v", request.Method, *request.Params, err)
	}
	if params.Message == "" {
		e.published = append(e.published, params.publishParams)
	} else {
		e.messages = append(e.messages, request.Method+" "+params.Message)
	}
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// write gives the file and its folder old times, so that only a real change has the settings read again.
func (e *editor) write(name, text string) {
	e.t.Helper()
	path := filepath.Join(e.root, name)
	e.must(os.MkdirAll(filepath.Dir(path), 0o777))
	_, missing := os.Stat(path)
	e.must(os.WriteFile(path, []byte(text), 0o666))
	old := time.Now().Add(-time.Hour)
	e.must(os.Chtimes(path, old, old))
	for folder := filepath.Dir(path); missing != nil && len(folder) >= len(e.root); folder = filepath.Dir(folder) {
		e.must(os.Chtimes(folder, old, old))
	}
}

// save is write, with word to the server.
func (e *editor) save(name, text string) {
	e.write(name, text)
	e.notify("textDocument/didSave", object{"textDocument": e.id(name)})
}

func (e *editor) uri(name string) string {
	if strings.Contains(name, ":") {
		return name
	}
	if _, id, ok := strings.Cut(name, "#"); ok {
		return "vscode-notebook-cell" + strings.TrimPrefix(e.uri(book), "file") + "#" + id
	}
	return report.FileURI(filepath.Join(e.root, name))
}

func (e *editor) name(uri string) string {
	for name := range e.texts {
		if e.uri(name) == uri {
			return name
		}
	}
	return strings.TrimPrefix(uri, e.uri("")+"/")
}

func (e *editor) id(name string) identifier { return identifier{e.uri(name), e.versions[name]} }

func (e *editor) notify(method string, params any) {
	e.t.Helper()
	e.must(e.conn.Notify(e.t.Context(), method, params))
}

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	e.must(e.conn.Call(e.t.Context(), method, params, result))
}

func (e *editor) item(name, language, text string) object {
	e.texts[name], e.versions[name] = text, 1
	return object{"uri": e.uri(name), "version": 1, "languageId": language, "text": text}
}

func (e *editor) open(name, text string) {
	e.notify("textDocument/didOpen", object{"textDocument": e.item(name, "python", text)})
}

func (e *editor) close(name string) {
	e.notify("textDocument/didClose", object{"textDocument": e.id(name)})
}

func at(text string, offset int) position {
	above := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text[:offset])
	return position{strings.Count(above, "\n"), len(utf16.Encode([]rune(above[strings.LastIndex(above, "\n")+1:])))}
}

func (e *editor) offset(text string, p position) int {
	e.t.Helper()
	for offset := range text + " " {
		if at(text, offset) == p {
			return offset
		}
	}
	e.t.Fatalf("%q has no %v", text, p)
	return 0
}

func (e *editor) find(name, part string) span {
	e.t.Helper()
	i := strings.Index(e.texts[name], part)
	if i < 0 {
		e.t.Fatalf("%s lacks %q:\n%s", name, part, e.texts[name])
	}
	return span{at(e.texts[name], i), at(e.texts[name], i+len(part))}
}

// replace edits the first place that has a text.
func (e *editor) replace(name, old, text string) {
	e.t.Helper()
	e.change(name, textEdit{e.find(name, old), text})
}

func (e *editor) change(name string, edits ...textEdit) {
	e.t.Helper()
	var changes []object
	for _, edit := range slices.Backward(edits) {
		text := e.texts[name]
		e.texts[name] = text[:e.offset(text, edit.Range.Start)] + edit.NewText + text[e.offset(text, edit.Range.End):]
		changes = append(changes, object{"range": edit.Range, "text": edit.NewText})
	}
	e.versions[name]++
	if strings.Contains(name, "#") {
		e.changeCells(object{"textContent": []object{{"document": e.id(name), "changes": changes}}})
	} else {
		e.notify("textDocument/didChange", object{"textDocument": e.id(name), "contentChanges": changes})
	}
}

func (e *editor) changeCells(cells object) {
	e.notify("notebookDocument/didChange", object{"notebookDocument": e.id(book), "change": object{"cells": cells}})
}

// diagnostics returns those of the latest text, since a request is answered only after the checks.
func (e *editor) diagnostics(name string) []diagnostic {
	e.t.Helper()
	e.call("textDocument/hover", object{"textDocument": e.id(name)}, nil)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, p := range slices.Backward(e.published) {
		if p.URI == e.uri(name) {
			if len(p.Diagnostics) > 0 && p.Version != e.versions[name] {
				e.t.Errorf("%s is at version %d, and its diagnostics at %d", name, e.versions[name], p.Version)
			}
			return p.Diagnostics
		}
	}
	return nil
}

// marked is "LINE TEXT" for a place.
func (e *editor) marked(uri string, s span) string {
	e.t.Helper()
	text, open := e.texts[e.name(uri)]
	if !open {
		data, err := os.ReadFile(filepath.Join(e.root, e.name(uri)))
		e.must(err)
		text = string(data)
	}
	return strings.TrimSpace(fmt.Sprint(s.Start.Line+1, " ", text[e.offset(text, s.Start):e.offset(text, s.End)]))
}

// shown has "CODE LINE TEXT" for each diagnostic.
func (e *editor) shown(name string) (all []string) {
	e.t.Helper()
	for _, d := range e.diagnostics(name) {
		all = append(all, d.Code+" "+e.marked(e.uri(name), d.Range))
	}
	return all
}

func (e *editor) expect(name string, want ...string) {
	e.t.Helper()
	same(e.t, e.shown(name), want...)
}

// eventually is expect for a change on disk of which the server is not told.
func (e *editor) eventually(name string, want ...string) {
	e.t.Helper()
	for deadline := time.Now().Add(time.Minute); !slices.Equal(e.shown(name), want) && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	e.expect(name, want...)
}

func same(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func (e *editor) said() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.messages)
}

func (e *editor) hover(name, part string) (h *hover) {
	e.t.Helper()
	e.call("textDocument/hover", object{"textDocument": e.id(name), "position": e.find(name, part).Start}, &h)
	return h
}

func (e *editor) actions(name, part string, only ...string) (actions []codeAction) {
	e.t.Helper()
	cursor := e.find(name, part).Start
	e.call("textDocument/codeAction", object{"textDocument": e.id(name), "range": span{cursor, cursor}, "context": object{"only": only}}, &actions)
	return actions
}

// titles have a star for the preferred action.
func titles(actions []codeAction) (all []string) {
	for _, a := range actions {
		if a.Preferred {
			a.Title = "*" + a.Title
		}
		all = append(all, a.Title)
	}
	return all
}

func (e *editor) apply(action codeAction) {
	e.t.Helper()
	if action.Edit == nil {
		e.call("codeAction/resolve", action, &action)
	}
	for uri, edits := range action.Edit.Changes {
		e.change(e.name(uri), edits...)
	}
	for _, d := range action.Edit.DocumentChanges {
		if name := e.name(d.TextDocument.URI); d.TextDocument != e.id(name) {
			e.t.Fatalf("the edit is for %v, not %v", d.TextDocument, e.id(name))
		}
		e.change(e.name(d.TextDocument.URI), d.Edits...)
	}
}
