//go:build !unix

package cache

// statStamp has no ctime to go by, so every file is hashed.
func statStamp(string) stamp { return stamp{} }
