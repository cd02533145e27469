//go:build unix

package overlay

import "golang.org/x/sys/unix"

// Stat returns the stamp that a file has now, or the zero Stamp.
func Stat(path string) Stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return Stamp{}
	}
	return Stamp{Size: info.Size, Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(), Inode: info.Ino}
}
