package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"unleak/internal/finding"
)

const hostile = "</code><script src=//x>\x1b[2J\n"

func grownRun() Run {
	at := finding.Location{Path: "/p/" + hostile + ".py", Start: finding.Position{Line: 7, Column: 1}, Lines: []string{"    rows.append(" + hostile}}
	first, last := Reading{1, 100 << 20, 0}, Reading{9, 160 << 20, 3 << 30}
	return Run{
		Program: Program{Reported: 1},
		Holders: []Holder{{
			Path: []string{"main()", "store", "['val']", hostile}, OtherPaths: [][]string{{"m", hostile}}, Type: hostile, Processes: []int{4},
			GrowthBytes: 2 << 30, GrowthObjects: 3, Trend: "levelled", Devices: map[string]int64{"cpu": 1 << 20, "cuda:0": 2 << 30},
			Series:    []Point{{1, Held{1, 1 << 20}}, {9, Held{4, 2 << 30}}},
			Locations: []finding.Location{at}, Finding: &finding.Finding{Code: "ULK013", Message: hostile, Location: at},
		}},
		Memory: []Memory{{
			PID: 4, ResidentGrowth: 60 << 20, Explained: 1 << 20, CUDAGrowth: 3 << 30, CUDAExplained: 2 << 30, Series: []Reading{first, last},
			Snapshots: []Snapshot{{first, "growth", 0}, {last, "exit", 20 << 20}}, Skipped: []Skip{{5, hostile}, {6, hostile}},
		}},
	}
}

func renderedRun(t *testing.T, format string, run Run) string {
	t.Helper()
	render, err := RunFormatNamed(format)
	var out bytes.Buffer
	if err == nil {
		err = render(&Report{WorkDir: "/p"}, nil, run, &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestHoldersInWords(t *testing.T) {
	for _, format := range []string{"full", "html"} {
		got := renderedRun(t, format, grownRun())
		for _, want := range []string{
			"main():store[", "grew by 2.0 GiB and 3 objects, then levelled off", "1.0 MiB on cpu, 2.0 GiB on cuda:0", "rows.append(", "ULK013",
			"resident memory grew by 60.0 MiB in 2 snapshots, and the holders explain 1.0 MiB",
			"CUDA memory grew by 3.0 GiB, and the holders explain 2.0 GiB", "20.0 MiB was garbage", "2 snapshots skipped",
		} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
		if strings.Contains(got, "\x1b") {
			t.Errorf("%s can drive a terminal", format)
		}
	}
}

func TestThePageStandsAloneAndKeepsNamesAsText(t *testing.T) {
	page := xml.NewDecoder(strings.NewReader(renderedRun(t, "html", grownRun())))
	page.Strict, page.AutoClose = false, xml.HTMLAutoClose
	counts := map[string]int{}
	for token, err := page.Token(); !errors.Is(err, io.EOF); token, err = page.Token() {
		if err != nil {
			t.Fatal(err)
		}
		if element, opens := token.(xml.StartElement); opens {
			counts[element.Name.Local]++
			if slices.ContainsFunc(element.Attr, func(a xml.Attr) bool {
				return a.Name.Local == "src" || a.Name.Local == "href" || strings.Contains(a.Value, "NaN")
			}) {
				t.Errorf("got %v", element)
			}
		}
	}
	// Resident memory, CUDA memory and the holder, each with two snapshots.
	if counts["script"] > 0 || counts["svg"] != 2 || counts["polyline"] != 3 || counts["circle"] != 6 {
		t.Errorf("got %v", counts)
	}
	if empty := renderedRun(t, "html", Run{}); !strings.Contains(empty, "None was seen to grow") {
		t.Errorf("got %s", empty)
	}
}
