package host

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

func isolate(cmd *exec.Cmd, lifeline *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	// A second copy reaches the plugin's children even if they are given another standard input.
	cmd.ExtraFiles = []*os.File{lifeline}
}

// tether has the kernel kill the plugin's whole group when the lifeline closes, since Pdeathsig spares its children.
// It also offers the plugin, rather than the server, to the out-of-memory killer. A kernel may refuse either.
func tether(pid int, lifeline *os.File) {
	for _, control := range [][2]int{{syscall.F_SETOWN, -pid}, {syscall.F_SETSIG, int(syscall.SIGKILL)}, {syscall.F_SETFL, syscall.O_ASYNC}} {
		if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, lifeline.Fd(), uintptr(control[0]), uintptr(control[1])); errno != 0 {
			break
		}
	}
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}

func machineMemory() int64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	return int64(info.Totalram) * int64(info.Unit)
}

// residentMemory is the size in bytes of a process and, with family set, its descendants, which cost far more to find.
func residentMemory(pid int, family bool) int64 {
	var virtual, pages int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if _, err := fmt.Sscan(string(statm), &virtual, &pages); err != nil {
		return 0
	}
	total := pages * int64(os.Getpagesize())
	if !family {
		return total
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, field := range strings.Fields(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				total += residentMemory(child, true)
			}
		}
	}
	return total
}
