//go:build !unix

package overlay

// Stat has no ctime to go by, so every file is hashed.
func Stat(string) Stamp { return Stamp{} }
