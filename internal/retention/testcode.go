package retention

import (
	"path/filepath"
	"slices"
	"strings"

	"unleak/internal/ir"
)

// IsTest reports whether a module is test code. A name alone does not show that, since `test.py` and
// `test_net.py` are as often the scripts that evaluate a model, and `django.test` is a library.
func IsTest(m *ir.Module) bool {
	name := strings.TrimSuffix(filepath.Base(m.Path), ".py")
	if name == "conftest" || filepath.Base(filepath.Dir(m.Path)) == "tests" || slices.Contains(strings.Split(m.Name, "."), "tests") {
		return true
	}
	if !strings.HasPrefix(name, "test") && !strings.HasSuffix(name, "_test") && !strings.HasSuffix(name, "_tests") {
		return false
	}
	// Nothing but a test runner calls a test.
	return m.Imports("pytest") || m.Imports("unittest") ||
		slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool {
			return strings.HasPrefix(f.Name, "test_") && f.Outer() == nil && !f.Called && !isHook(f)
		})
}

// isHook tells a model's `test_step` from a method of a class of tests.
func isHook(f *ir.Func) bool { return f.Class != nil && !strings.Contains(f.Class.Name, "Test") }
