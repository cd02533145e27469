//go:build !linux

package confirm

import (
	"math"
	"time"
)

// Here a process is not watched from outside, and takes its snapshots itself.

func pidNamespace() string                         { return "" }
func resident(int) (own, shared int64, known bool) { return 0, 0, false }
func activity(int) (time.Duration, byte)           { return 0, 0 }
func available() int64                             { return math.MaxInt64 }
func seatBeside(int, int)                          {}
func reap(int)                                     {}
func folderOf(int) string                          { return "" }

func listenForBells(chan<- bell) (map[int]string, func()) { return map[int]string{}, func() {} }
