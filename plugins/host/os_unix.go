//go:build unix

package host

import (
	"os"
	"syscall"
)

func killGroup(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // the group may be gone already
	_ = leader.Kill()                              // it may have left the group
}

// socketParent is where the socket's private folder goes. A socket's whole path must fit in about 100 bytes.
func socketParent() string {
	if dir := os.TempDir(); len(dir) <= 56 {
		return dir
	}
	return "/tmp"
}
