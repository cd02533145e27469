package project

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"deps.dev/util/pypi"
)

// requirement is one line about one distribution.
type requirement struct {
	// name is normalised, and versions is a specifier or empty.
	name, versions string
	where          environments
	// constraint says that the line limits versions, but installs nothing.
	constraint bool
}

// A list is installed as a whole, so all its lines hold at once.
type list []requirement

// A source has lists that are alternatives, such as a project's extras.
type source []list

func listOf(lines []string) list {
	var l list
	for _, line := range lines {
		if r, ok := parseRequirement(line); ok {
			l = append(l, r)
		}
	}
	return l
}

// parseRequirement reads a line such as `torch[opt] >=1.8.*, <2 ; os_name == "posix"`.
func parseRequirement(line string) (requirement, bool) {
	head, marker, _ := strings.Cut(line, ";")
	r := requirement{where: withMarker(marker)}
	if r.name, r.versions = wheelAt(head); r.name != "" {
		return r, true
	}
	d, err := pypi.ParseDependency(strings.Split(head, "@")[0])
	r.name, r.versions = d.Name, strings.Join(strings.Fields(d.Constraint), "")
	return r, err == nil
}

// wheelAt returns what the URL or path at the end of a text pins, if that is a wheel's.
func wheelAt(text string) (name, specifier string) {
	text, _, _ = strings.Cut(text, "#")
	text, _ = url.PathUnescape(strings.TrimSpace(text[strings.LastIndexAny(text, "/@")+1:]))
	wheel, err := pypi.ParseWheelName(text)
	if err != nil {
		return "", ""
	}
	return pypi.CanonPackageName(wheel.Name), "==" + wheel.Version
}

// declare adds the specifiers that the source gives. The first for a name stands,
// so that a pin for development does not narrow the range that a project supports.
func (s source) declare(specifiers map[string]string) {
	supported := withPython(specifiers["python"])
	alternatives := map[string]map[string]bool{}
	for _, l := range s {
		for name, lines := range l.byName() {
			if alternatives[name] == nil {
				alternatives[name] = map[string]bool{}
			}
			for e := range supported {
				if specifier, installed := lines.in(e); supported[e] && installed {
					alternatives[name][specifier] = true
				}
			}
		}
	}
	for name, set := range alternatives {
		// An empty alternative stands for the newest version, as it does alone.
		if specifier := strings.Join(slices.Sorted(maps.Keys(set)), "||"); specifiers[name] == "" && specifier != "" && specifier != "*" {
			specifiers[name] = specifier
		}
	}
}

func (l list) byName() map[string]list {
	named := map[string]list{}
	for _, r := range l {
		named[r.name] = append(named[r.name], r)
	}
	return named
}

// in joins the lines about one distribution that apply in an environment. One that
// has only constraints is taken to be installed for the sake of another.
func (l list) in(environment int) (specifier string, installed bool) {
	indirect := !slices.ContainsFunc(l, func(r requirement) bool { return !r.constraint })
	var clauses []string
	for _, r := range l {
		if r.where[environment] {
			installed = installed || indirect || !r.constraint
			if r.versions != "" {
				clauses = append(clauses, r.versions)
			}
		}
	}
	return strings.Join(clauses, ","), installed
}
