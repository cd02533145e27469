package install

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func findings(output string) []string {
	return regexp.MustCompile(`(?m)^.*ULK\d{3}.*$`).FindAllString(output, -1)
}

func TestHooksReportWhatAFullRunDoes(t *testing.T) {
	preCommit := need(t, "pre-commit")
	repository, revision := snapshot(t)
	bin := t.TempDir()
	newShell(t).with("GOBIN="+bin).run(0, "go", "install", "-C", repository, "./cmd/unleak")
	cell, err := json.Marshal(leak(t))
	must(t, err)

	for _, id := range []string{"unleak", "unleak-system"} {
		t.Run(id, func(t *testing.T) {
			s := newShell(t)
			if id == "unleak-system" {
				s = s.onPath(bin)
			}
			config := blocks(t, "docs/install.md")[0]
			s.write(".pre-commit-config.yaml", strings.NewReplacer(
				"URL", "file://"+repository, "REV", fmt.Sprintf("%q", revision), "id: unleak", "id: "+id).Replace(config))
			s.write("unleak.toml", `exclude = ["vendored"]`+"\n")
			s.write("vendored/probe.py", leak(t))
			s.write("clean.py", "x = 1\n")
			s.run(0, "git", "init", "--quiet")
			s.run(0, preCommit, "install")
			s.run(0, "git", "add", ".")
			contains(t, s.run(0, "git", "commit", "--message", "Start"), "Passed")

			s.write("my probe.py", leak(t))
			s.write("probe.ipynb", `{"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
				{"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": `+string(cell)+`}]}`)
			s.run(0, "git", "add", ".")
			hook := findings(s.run(1, "git", "commit", "--message", "Leak"))
			full := findings(s.run(1, bin+"/unleak", "check"))
			if len(hook) != 2 || !slices.Equal(hook, full) {
				t.Errorf("want the same two findings\nhook: %q\nfull: %q", hook, full)
			}
		})
	}
}
