package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"unleak/internal/driver"
	"unleak/internal/overlay"
)

func framed(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func TestABadMessageDoesNotEndTheServer(t *testing.T) {
	t.Parallel()
	pipe, ended := serve(t, newSession(t))
	in := &stream{in: bufio.NewReader(pipe)}
	const probe, answer = `{"id":7,"method":"textDocument/hover","params":{}}`, `"id":7,"result":null`
	for _, c := range []struct{ sent, want string }{
		{framed(probe), `"code":-32002`},
		{framed(`{"id":1,"method":"initialize"}`), `"code":-32602`},
		{framed(`{"id":"a","method":"initialize","params":{"rootUri":null}}`), `"serverInfo":{"name":"unleak","version":"1.2.3"}`},
		{framed(`{"id":1,"method":"initialize","params":{}}`), `"code":-32600`},
		{framed(`{"id":2,"method":`), `"code":-32700`},
		{framed(""), `"code":-32700`},
		{framed("\xff\x00"), `"code":-32700`},
		{framed(`[]`), `"code":-32600`},
		{framed(`null`), `"code":-32600`},
		{framed(`{"id":3,"method":4}`), `"id":3`},
		{framed(`{"id":{},"method":"shutdown"}`), `"id":null`},
		{framed(`{"id":4,"method":"textDocument/rename"}`), `"code":-32601`},
		{framed(`{"id":5,"method":"textDocument/hover","params":{"position":"here"}}`), `"code":-32602`},
		{framed(`{"method":"textDocument/didOpen","params":[1]}`), `window/logMessage`},
		{framed(`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"file:///closed.py"}}}`), `closed.py is not open`},
		{framed(`{"method":"$/unknown"}`) + framed(probe), answer},
		{"noise\r\nContent-Length: -1\r\n\r\n" + framed(probe), answer},
		{"Content-Length: 99999999999999999999\r\n\r\n" + framed(probe), answer},
		{strings.Replace(framed(probe), "Content-Length", "Content-Type: x\r\ncontent-length", 1), answer},
		{"Content-Length: 5\r\n\r\n" + probe, `"code":-32700`},
		{framed(probe), answer},
		{framed(`{"id":8,"method":"shutdown"}`), `"id":8,"result":null`},
		{framed(probe), `"code":-32600`},
	} {
		if _, err := io.WriteString(pipe, c.sent); err != nil {
			t.Fatal(err)
		}
		if got, err := in.body(); !strings.Contains(string(got), c.want) {
			t.Fatalf("%q: got %s, %v, want %s", c.sent, got, err, c.want)
		}
	}
	if _, err := io.WriteString(pipe, framed(`{"method":"exit"}`)); err != nil || <-ended != nil {
		t.Errorf("the exit is not clean: %v", err)
	}
}

func TestTheServerEndsWithItsEditor(t *testing.T) {
	t.Parallel()
	pipe, ended := serve(t, newSession(t))
	pipe.Close()
	if err := <-ended; !errors.Is(err, ErrAbandoned) {
		t.Errorf("got %v", err)
	}
}

func TestAPositionOutsideTheTextIsItsNearestEnd(t *testing.T) {
	t.Parallel()
	const huge = int(^uint(0) >> 1)
	for want, s := range map[string]span{
		"a😀!\r\nb": {position{0, 99}, position{0, huge}}, "a😀\r\nb!": {position{huge, 0}, position{9, 9}},
		"!a😀\r\nb": {position{-1, -1}, position{0, -5}}, "a!b": {position{1, 0}, position{0, 2}},
	} {
		same(t, []string{newText("a😀\r\nb").changed([]contentChange{{&s, "!"}}).Source}, want)
	}
}

// hooked runs a function before each check and each fix.
type hooked struct {
	*driver.Session
	before func(ctx context.Context, text string)
}

func (h hooked) Check(ctx context.Context, files []string, unsaved overlay.Unsaved, done func(string, driver.Outcome)) error {
	if len(files) > 0 {
		data, _ := unsaved(files[0])
		h.before(ctx, string(data))
	}
	return h.Session.Check(ctx, files, unsaved, done)
}

func (h hooked) Fixed(ctx context.Context, path string, unsaved overlay.Unsaved) ([]byte, error) {
	h.before(ctx, "fix")
	return h.Session.Fixed(ctx, path, unsaved)
}

func TestAStaleCheckIsCancelled(t *testing.T) {
	t.Parallel()
	begun := make(chan bool)
	e := startWith(t, nil, hooked{newSession(t), func(ctx context.Context, text string) {
		if strings.Contains(text, "slow") {
			begun <- true
			<-ctx.Done()
		}
	}}, modern)
	e.open("m.py", "slow = 1\n"+cached)
	<-begun
	ask := func(id uint64) jsonrpc2.Waiter {
		waiter, err := e.conn.DispatchCall(t.Context(), "textDocument/hover", object{"textDocument": e.id("m.py")}, jsonrpc2.PickID(jsonrpc2.ID{Num: id}))
		e.must(err)
		return waiter
	}
	refused := func(waiter jsonrpc2.Waiter, code int64) {
		var refusal *jsonrpc2.Error
		if err := waiter.Wait(t.Context(), nil); !errors.As(err, &refusal) || refusal.Code != code {
			t.Errorf("got %v, want the code %d", err, code)
		}
	}
	withdrawn, overtaken := ask(101), ask(102)
	e.notify("$/cancelRequest", object{"id": 101})
	refused(withdrawn, codeCancelled)
	e.replace("m.py", "slow = 1\n", "")
	refused(overtaken, codeContentModified)
	e.expect("m.py", cachedFinding)
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.published) != 1 {
		t.Errorf("the stale text has diagnostics: %+v", e.published)
	}
}

// An editor drops the diagnostics of what it closes, and the worker may not see that it was closed.
func TestAFileThatIsOpenedAgainGetsItsDiagnosticsAgain(t *testing.T) {
	t.Parallel()
	e := start(t, nil)
	for range 2 {
		e.open("m.py", cached)
		e.expect("m.py", cachedFinding)
		e.mu.Lock()
		e.published = nil
		e.mu.Unlock()
	}
}

func TestAnInternalErrorDoesNotEndTheServer(t *testing.T) {
	t.Parallel()
	var fixes atomic.Int32
	e := startWith(t, nil, hooked{newSession(t), func(_ context.Context, text string) {
		if strings.Contains(text, "crash") || text == "fix" && fixes.Add(1) == 1 {
			panic("on purpose")
		}
	}}, modern)
	e.open("m.py", recursive)
	action := e.actions("m.py", "def visit", "source")[0]
	if err := e.conn.Call(t.Context(), "codeAction/resolve", action, nil); err == nil || !strings.Contains(err.Error(), "internal error: on purpose") {
		t.Errorf("got %v", err)
	}
	e.replace("m.py", "flatten", "crash")
	e.expect("m.py")
	same(t, e.said(), "window/showMessage unleak: internal error: on purpose")
	e.replace("m.py", "crash", "flatten")
	e.expect("m.py", "ULK005 4 visit", "ULK005 9 count")
}
