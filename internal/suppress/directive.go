package suppress

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// reach says which code a directive is about.
type reach uint8

const (
	statement reach = iota // the one that it is written in
	nearest                // the one that it is written in, or else the one below
	block                  // the rest of the block, as pylint has it
	wholeFile
)

// A directive is one instruction in a comment, which may hold several.
type directive struct {
	reach reach
	// names are rules, as the user wrote them.
	names []string
	// borrowed marks another tool's directive, whose use unleak cannot judge.
	borrowed bool
	// resumes marks pylint's "enable", which ends a block's directive.
	resumes bool
	// malformed marks a directive that is addressed to unleak but cannot be read.
	malformed bool
}

var (
	own    = regexp.MustCompile(`#\s*unleak\s*:\s*(?:(ignore|ignore-file)\s*\[([^\]#]*)\])?`)
	noqa   = regexp.MustCompile(`(?i)#\s*(ruff\s*:\s*)?noqa\s*:\s*((?:[a-z]+\d+[,\s]*)+)`)
	pylint = regexp.MustCompile(`#\s*pylint\s*:\s*(disable|disable-next|enable)\s*=\s*([\w-]+(?:\s*,\s*[\w-]+)*)`)

	// cacheRules are those that report a cache on a method.
	cacheRules = []string{"ULK002", "ULK007"}
)

func directives(comment string) (all []directive) {
	for _, match := range own.FindAllStringSubmatch(comment, -1) {
		d := directive{reach: nearest, names: list(match[2])}
		d.malformed = len(d.names) == 0
		if match[1] == "ignore-file" {
			d.reach = wholeFile
		}
		all = append(all, d)
	}
	for _, match := range noqa.FindAllStringSubmatch(comment, -1) {
		where := statement
		if match[1] != "" {
			where = wholeFile
		}
		for _, code := range list(strings.ToUpper(match[2])) {
			if code == "B019" {
				all = append(all, directive{reach: where, names: cacheRules, borrowed: true})
			} else if strings.HasPrefix(code, "ULK") {
				all = append(all, directive{reach: where, names: []string{code}})
			}
		}
	}
	for _, match := range pylint.FindAllStringSubmatch(comment, -1) {
		if names := list(match[2]); slices.Contains(names, "method-cache-max-size-none") || slices.Contains(names, "W1518") {
			d := directive{reach: block, names: cacheRules, borrowed: true, resumes: match[1] == "enable"}
			if match[1] == "disable-next" {
				d.reach = nearest
			}
			all = append(all, d)
		}
	}
	return all
}

// mayDirect reports whether a directive follows a number sign.
func mayDirect(source string) bool {
	return anyComment(source, func(comment string) bool { return strings.Contains(comment, ":") && len(directives(comment)) > 0 })
}

// anyComment reports whether the rest of a line from a number sign matches, be that in a comment or in a string.
func anyComment(source string, matches func(comment string) bool) bool {
	for {
		start := strings.IndexByte(source, '#')
		if start < 0 {
			return false
		}
		var comment string
		if comment, source, _ = strings.Cut(source[start:], "\n"); matches(comment) {
			return true
		}
	}
}

func list(names string) []string {
	return strings.FieldsFunc(names, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
