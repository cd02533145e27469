package report

import (
	"strings"
	"testing"

	"unleak/internal/finding"
)

func TestAHoverKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"`a[b](c)` holds `*d*`":         "`a[b](c)` holds `*d*`",
		"a[b](c) <img> *d* &amp; $(x)":  `a\[b](c) \<img> \*d\* \&amp; \$(x)`,
		"self.__dict__ -> two_words":    `self.\_\_dict\_\_ -> two_words`,
		"through `x = '`![a](b)'`":      "through `x = '`!\\[a](b)'\\`",
		"`a``[b](c)` and `d`":           "\\`a\\`\\`\\[b](c)\\` and \\`d\\`",
		"\\`[a](b)`\n# heading\x1b[31m": "\\\\`[a](b)`\\\\n# heading\\\\x1b\\[31m",
	} {
		got := (&Report{}).Hover(finding.Finding{Until: text}, Hover{Markdown: true, Joined: true})
		if want = "**until:** " + want + "\n"; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	fix := finding.Suggestion{Title: "go", Before: []string{"s = '''````"}, After: []string{"pass"}}
	got := (&Report{}).Hover(finding.Finding{Suggestions: []finding.Suggestion{fix}}, Hover{Markdown: true})
	if want := "`````diff\n-s = '''````\n+pass\n`````\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
