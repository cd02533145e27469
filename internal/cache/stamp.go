package cache

import "time"

// grain is longer than any file system gives two changes one time.
const grain = 3 * time.Second

// stamp differs after any change to a file. Changed is its ctime, which no program can set back.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// stampOf returns the zero stamp for a file so new that another edit could get the same times.
func stampOf(path string) stamp {
	settled := time.Now().Add(-grain).UnixNano()
	if s := statStamp(path); max(s.Modified, s.Changed) < settled {
		return s
	}
	return stamp{}
}
