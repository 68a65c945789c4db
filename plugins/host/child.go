package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// child is a go-plugin runner that ties the plugin's life to ours and keeps its output.
type child struct {
	cmd *exec.Cmd
	log *tail
	// handshake yields the one line that go-plugin needs of the plugin's output.
	handshake *io.PipeReader
	// exited is closed once the process is gone, and exit then says how.
	exited chan struct{}
	exit   string

	mu sync.Mutex
	// pid is zero before the start and after the exit, when the number may be someone else's.
	pid int
}

func newChild(spec Spec, log *tail) *child {
	cmd := exec.Command(spec.Path, spec.Args...)
	cmd.Env = spec.Environ()
	// The plugin's own children may hold its output open after it has gone.
	cmd.WaitDelay = 250 * time.Millisecond
	return &child{cmd: cmd, log: log, exited: make(chan struct{})}
}

func (c *child) Start(context.Context) error {
	// Nothing is written to the lifeline. The plugin sees it close when this process ends.
	stdin, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	reader, writer := io.Pipe()
	c.handshake = reader
	c.cmd.Stdin, c.cmd.Stderr, c.cmd.Stdout = stdin, c.log, &handshakeFilter{to: writer, log: c.log}
	isolate(c.cmd, stdin)

	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the thread that started the child ends, so this one must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer lifeline.Close()
		if err := c.cmd.Start(); err != nil {
			started <- explainStart(err)
			return
		}
		c.setPID(c.cmd.Process.Pid)
		tether(c.cmd.Process.Pid, stdin)
		started <- nil
		_ = c.cmd.Wait() // ProcessState tells all
		killGroup(c.cmd.Process)
		c.setPID(0)
		c.exit = c.cmd.ProcessState.String()
		close(c.exited)
		writer.Close()
	}()
	return <-started
}

func explainStart(err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; make the file executable with chmod +x", err)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%w; give a program built for this machine, or a script whose first line is #! and its interpreter", err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; the file, or the interpreter on its first line, is missing", err)
	}
	return err
}

func (c *child) setPID(pid int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pid = pid
}

func (c *child) livePID() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pid
}

// Kill ends the whole process group, even if it is frozen.
func (c *child) Kill(context.Context) error {
	if c.livePID() != 0 {
		killGroup(c.cmd.Process)
	}
	return nil
}

func (c *child) Wait(context.Context) error {
	<-c.exited
	return nil
}

func (c *child) Stdout() io.ReadCloser         { return c.handshake }
func (*child) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*child) Diagnose(context.Context) string { return "" }
func (c *child) Name() string                  { return c.cmd.Path }

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

// PluginToHost refuses to follow a plugin off this machine.
func (*child) PluginToHost(network, address string) (string, string, error) {
	if at, err := netip.ParseAddrPort(address); network != "unix" && (err != nil || !at.Addr().IsLoopback()) {
		return "", "", fmt.Errorf("it listens on %s %q, not on a Unix socket or a loopback address", network, address)
	}
	return network, address, nil
}

func (*child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

// handshakeFilter picks the handshake out of standard output and logs the rest, so a library's banner does no harm.
type handshakeFilter struct {
	to   *io.PipeWriter // nil once the handshake has passed
	log  *tail
	line []byte
}

func (f *handshakeFilter) Write(p []byte) (int, error) {
	const longestHandshake = 4096
	rest := p
	for f.to != nil && len(rest) > 0 {
		part, after, complete := bytes.Cut(rest, []byte("\n"))
		f.line, rest = append(f.line, part...), after
		if !complete && len(f.line) < longestHandshake {
			break
		}
		f.line = append(f.line, '\n')
		if isHandshake(f.line) {
			_, _ = f.to.Write(f.line) // go-plugin reads until we close
			f.to = nil
		} else {
			_, _ = f.log.Write(f.line)
		}
		f.line = f.line[:0]
	}
	_, _ = f.log.Write(rest)
	return len(p), nil
}

func isHandshake(line []byte) bool {
	fields := strings.Split(string(line), "|")
	_, err := strconv.Atoi(fields[0])
	return err == nil && len(fields) >= 4
}
