//go:build !linux

package host

import "os"

// Outside Linux a plugin ends itself when its standard input closes, and its memory is not measured.

func tether(int, *os.File)     {}
func machineMemory() int64     { return 0 }
func residentMemory(int, bool) int64 { return 0 }
