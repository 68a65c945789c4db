package host_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func freeze(t *testing.T, pid int) {
	t.Helper()
	if pid <= 0 {
		t.Fatal("no process to freeze")
	}
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
}

func TestFrozenPluginIsReplaced(t *testing.T) {
	t.Parallel()
	s := spec("plugin")
	s.Patience = patience
	p := start(t, s)
	wantWorking(t, p)
	pid := p.Status().PID
	freeze(t, pid)
	// More than the flow-control window holds, so that sending blocks too.
	_, err := p.Analyze(t.Context(), &sdk.Request{Series: wave(900_000)})
	wantError(t, err, host.ErrCrashed, "health check")
	if alive(pid) {
		t.Error("the frozen process is still there")
	}
	wantWorking(t, p)

	pid = p.Status().PID
	freeze(t, pid)
	if p.Close(); alive(pid) {
		t.Error("Close left a frozen process")
	}
}

func TestGreedyPluginIsStopped(t *testing.T) {
	t.Parallel()
	s := spec("plugin")
	s.MaxMemory = 128 << 20
	p := start(t, s)
	_, err := p.Analyze(t.Context(), named("eat"))
	wantError(t, err, host.ErrCrashed, "more than 128 MiB")
	wantWorking(t, p)
}

func TestNothingOutlivesAKilledServer(t *testing.T) {
	t.Parallel()
	s, temp := spec("server"), t.TempDir()
	server := exec.CommandContext(t.Context(), s.Path)
	server.Env = append(append(os.Environ(), s.Env...), "TMPDIR="+temp)
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	var plugin, grandchild int
	if _, err := fmt.Fscan(out, &plugin, &grandchild); err != nil || !alive(plugin) || !alive(grandchild) {
		t.Fatalf("the server did not start its plugin: %v", err)
	}
	freeze(t, plugin) // so that it cannot end itself
	_ = server.Process.Kill()
	_ = server.Wait()
	eventually(t, "the plugin and its child are gone", func() bool { return !alive(plugin) && !alive(grandchild) })
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
