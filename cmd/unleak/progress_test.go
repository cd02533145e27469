package main

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyInALongRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		line := &progress{out: &out, due: time.Now().Add(progressDelay)}
		line.update(1, 3)
		line.erase()
		time.Sleep(2 * progressDelay)
		line.update(2, 3)
		line.update(3, 3)
		line.erase()
		if want := eraseLine + "Checked 2 of 3 files" + eraseLine; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}

func TestProgressStaysOutOfAPipe(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	line := newProgress(w)
	line.due = time.Time{}
	line.update(1, 2)
	line.erase()
	w.Close()
	if written, err := io.ReadAll(r); len(written) > 0 || err != nil {
		t.Errorf("got %q, %v", written, err)
	}
}
