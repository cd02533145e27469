package fix

import (
	"slices"
	"strings"

	"unleak/internal/lower"
	"unleak/parser"
)

const weakCallbackName = "_WeakCallback"

// weakCallbackSource is also on the page of bound-method-hook, where users get it.
const weakCallbackSource = `class _WeakCallback:
    """Call a bound method without keeping its object alive."""

    def __init__(self, method):
        self._owner = weakref.ref(method.__self__)
        self._function = method.__func__
        self._hash = hash(method)
        self.__name__ = getattr(method, "__name__", "callback")
        self.__doc__ = method.__doc__

    @classmethod
    def of(cls, function, owner):
        bind = type(cls.of)  # types.MethodType
        return cls(bind(function, owner))

    def _method(self):
        owner = self._owner()
        if owner is None:
            raise ReferenceError(f"the object of {self._function} is gone")
        return type(self.of)(self._function, owner)

    def __call__(self, /, *args, **kwargs):
        return self._method()(*args, **kwargs)

    def __eq__(self, other):
        alive = self._owner() is not None
        return self is other or (alive and other == self._method())

    def __hash__(self):
        return self._hash

    def __reduce__(self):
        return self.of, (self._function, self._method().__self__)
`

// weakCallbackClass returns the name of the weak callback in this module, and asks for it if it is not there yet.
func (d *draft) weakCallbackClass() string {
	const exported = "WeakCallback"
	scope := d.Site.Func.Scope
	for _, v := range d.module.Scope.Vars {
		b := v.Bindings[0]
		imported := b.Kind == lower.Imported && b.Member == exported && b.From == d.helperModule
		written := b.Value.Is(parser.ClassDef) && strings.Trim(v.Name, "_") == exported && b.Value.End <= d.Site.Node.Start &&
			slices.ContainsFunc(b.Value.Kids[3].Kids, func(n *parser.Node) bool { return n.Text == "of" })
		if (imported || written) && len(v.Bindings) == 1 && scope.Lookup(v.Name) == v {
			return v.Name
		}
	}
	if d.helperModule != "" && d.helperModule != d.module.Name {
		class, statement := d.freshGlobal(exported), "from "+d.helperModule+" import "+exported
		if class != exported {
			statement += " as " + class
		}
		d.require(statement)
		return class
	}
	class := d.freshGlobal(weakCallbackName)
	d.failed = d.failed || d.module.Scope.Own("type") != nil || d.module.Scope.Own("hash") != nil
	d.fix.Definitions = []string{strings.NewReplacer(weakCallbackName, class, "weakref.ref", d.qualified("weakref", "ref")).Replace(weakCallbackSource)}
	return class
}

// freshGlobal returns the name, with underscores added until it stands nowhere in the file.
func (d *draft) freshGlobal(name string) string {
	for !d.unusedName(name) || d.module.Scope.Own(name) != nil {
		name += "_"
	}
	return name
}
