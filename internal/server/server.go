// Package server is the language server: it keeps an editor's open text, checks that
// after each edit, and answers requests for hovers and code actions.
//
// Two goroutines run. One reads messages in order and waits for no check. The other,
// the worker, checks the latest text, and then answers the requests that have come.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"unleak/internal/driver"
	"unleak/internal/overlay"
)

// Checker is what the server needs of a driver.Session.
type Checker interface {
	Check(ctx context.Context, files []string, unsaved overlay.Unsaved, done func(path string, outcome driver.Outcome)) error
	Fixed(ctx context.Context, path string, unsaved overlay.Unsaved) ([]byte, error)
	Outdated(unsaved overlay.Unsaved) bool
	Forget()
}

// Options are what Serve needs besides its client.
type Options struct {
	Checker Checker
	Version string
	// Pages is the folder that the rules' pages are written to, for diagnostics to link to. If it is empty, they have no link.
	Pages string
}

type phase uint8

const (
	starting phase = iota
	serving
	shutDown
)

type server struct {
	Options
	// wake tells the worker that there is something to do, and saved that the disk may have changed.
	wake, saved chan struct{}
	// These are set once, before any text is open.
	client      capabilities
	joinedHover bool
	root        string

	mu    sync.Mutex
	phase phase
	open  documents
	// current ends when the open text changes.
	current context.Context
	cancel  context.CancelFunc
	waiting []*question
}

// question is a request that rests on a check.
type question struct {
	id jsonrpc2.ID
	// uri is the text that it is about, and asked the document that had it then.
	uri    string
	asked  *document
	answer func(w *worker, ctx context.Context, f *file, cell int) (any, error)
}

// ErrAbandoned says that the client has left without asking the server to shut down.
var ErrAbandoned = errors.New("the editor has left without a shutdown request")

// Serve talks to one client until that leaves.
func Serve(ctx context.Context, pipe io.ReadWriteCloser, options Options) error {
	s := &server{Options: options, wake: make(chan struct{}, 1), saved: make(chan struct{}, 1)}
	s.current, s.cancel = context.WithCancel(context.Background())
	conn := jsonrpc2.NewConn(ctx, newStream(pipe), s)
	var working sync.WaitGroup
	working.Go(newWorker(s, conn).run)
	<-conn.DisconnectNotify()
	s.mu.Lock()
	s.cancel()
	last := s.phase
	s.mu.Unlock()
	if working.Wait(); last != shutDown {
		return ErrAbandoned
	}
	return nil
}

// Handle is called for each message, in order.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if request.Method == "exit" {
		_ = conn.Close() // It fails only if it is closed.
		return
	}
	result, err := guarded(func() (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.dispatch(request)
	})
	switch dropped, _ := result.(*question); {
	case errors.Is(err, errQueued):
	case dropped != nil:
		reply(conn, dropped.id, nil, &jsonrpc2.Error{Code: codeCancelled, Message: "the request was cancelled"})
	case !request.Notif:
		reply(conn, request.ID, result, err)
	case err != nil:
		_ = conn.Notify(ctx, "window/logMessage", messageParams{errorMessage, request.Method + ": " + err.Error()}) // As in reply.
	}
}

// errQueued says that the worker is to reply.
var errQueued = errors.New("queued")

func (s *server) dispatch(request *jsonrpc2.Request) (any, error) {
	switch {
	case s.phase == starting && request.Method == "initialize":
		return withParams(request, s.initialize)
	case s.phase == starting:
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize comes first"}
	case s.phase == shutDown || request.Method == "initialize":
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: request.Method + " comes too late"}
	case request.Notif:
		return s.notice(request)
	}
	switch request.Method {
	case "shutdown":
		s.phase = shutDown
		return nil, nil
	case "textDocument/hover":
		return enqueue(s, request, func(p hoverParams) string { return p.TextDocument.URI }, (*worker).hover)
	case "textDocument/codeAction":
		return enqueue(s, request, func(p codeActionParams) string { return p.TextDocument.URI }, (*worker).codeActions)
	case "codeAction/resolve":
		return withParams(request, func(action codeAction) (any, error) {
			if action.Data == nil {
				return action, nil
			}
			return enqueue(s, request, func(codeAction) string { return action.Data.URI }, (*worker).resolve)
		})
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: request.Method + " is not supported"}
}

// notice handles a notification. It returns the question that this has cancelled, if any.
func (s *server) notice(request *jsonrpc2.Request) (any, error) {
	switch request.Method {
	case "textDocument/didOpen":
		return nil, notify(request, s.didOpen)
	case "textDocument/didChange":
		return nil, notify(request, s.didChange)
	case "textDocument/didClose":
		return nil, notify(request, s.didClose)
	case "notebookDocument/didOpen":
		return nil, notify(request, s.notebookDidOpen)
	case "notebookDocument/didChange":
		return nil, notify(request, s.notebookDidChange)
	case "notebookDocument/didClose":
		return nil, notify(request, s.notebookDidClose)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles", "workspace/didChangeConfiguration":
		signal(s.saved)
	case "$/cancelRequest":
		return withParams(request, s.withdraw)
	}
	return nil, nil
}

func (s *server) initialize(p initializeParams) (any, error) {
	s.phase, s.client, s.joinedHover = serving, p.Capabilities.value, p.InitializationOptions.value.JoinedHover
	if s.root = pathOf(p.RootURI, ""); s.root == "" {
		s.root, _ = os.Getwd() // Only text that has never been saved needs one.
	}
	return object{"capabilities": serverCapabilities, "serverInfo": object{"name": "unleak", "version": s.Version}}, nil
}

func (s *server) withdraw(p struct{ ID jsonrpc2.ID }) (any, error) {
	i := slices.IndexFunc(s.waiting, func(q *question) bool { return q.id == p.ID })
	if i < 0 {
		return nil, nil
	}
	q := s.waiting[i]
	s.waiting = slices.Delete(s.waiting, i, i+1)
	return q, nil
}

// update cancels the check in progress, and has the worker begin another.
func (s *server) update(open documents) {
	s.cancel()
	s.open = open
	s.current, s.cancel = context.WithCancel(context.Background())
	signal(s.wake)
}

func enqueue[P any](s *server, request *jsonrpc2.Request, uri func(P) string, answer func(*worker, context.Context, *file, int, P) (any, error)) (any, error) {
	return withParams(request, func(p P) (any, error) {
		s.waiting = append(s.waiting, &question{
			id: request.ID, uri: uri(p), asked: s.open.holding(uri(p)),
			answer: func(w *worker, ctx context.Context, f *file, cell int) (any, error) {
				return answer(w, ctx, f, cell, p)
			},
		})
		signal(s.wake)
		return nil, errQueued
	})
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func withParams[P any](request *jsonrpc2.Request, use func(P) (any, error)) (any, error) {
	var params P
	if request.Params == nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: "the parameters are missing"}
	}
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return use(params)
}

func notify[P any](request *jsonrpc2.Request, use func(P) error) error {
	_, err := withParams(request, func(p P) (any, error) { return nil, use(p) })
	return err
}

// guarded turns a panic into an error.
func guarded(run func() (any, error)) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "unleak: internal error: %v\n%s", cause, debug.Stack())
			result, err = nil, fmt.Errorf("internal error: %v", cause)
		}
	}()
	return run()
}

// reply ignores a failure to write, since the reader then comes to its end too.
func reply(conn *jsonrpc2.Conn, id jsonrpc2.ID, result any, err error) {
	if err == nil {
		_ = conn.Reply(context.Background(), id, result)
		return
	}
	refusal := &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: err.Error()}
	errors.As(err, &refusal)
	_ = conn.ReplyWithError(context.Background(), id, refusal)
}
