// Package host runs analyzers as supervised child processes, on hashicorp/go-plugin.
//
// A plugin that crashes, hangs, freezes, floods its output or eats memory is stopped and started again on next use.
// Nothing that it returns reaches the caller unchecked. It is not sandboxed: it has the rights of this process.
package host

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// The ways in which a plugin fails, besides the errors that it returns itself.
var (
	// ErrUnavailable means that the plugin cannot be started now. The request is not at fault.
	ErrUnavailable = errors.New("plugin is unavailable")
	// ErrChanged means that the file no longer has the checksum in its [Spec]. It comes with [ErrUnavailable].
	ErrChanged = errors.New("the file has changed since it was added")
	// ErrCrashed means that the process ended, or was stopped, during the call.
	ErrCrashed = errors.New("plugin crashed")
	// ErrTimeout means that the call passed its deadline, and the process was stopped.
	ErrTimeout = errors.New("plugin timed out")
	// ErrBadOutput means that the answer was refused.
	ErrBadOutput = errors.New("plugin gave a bad answer")
	// ErrClosed means that [Process.Close] was called.
	ErrClosed = errors.New("plugin is closed")
)

// Spec says how to run a plugin. Only Path is required; a zero limit takes its default.
type Spec struct {
	Path string
	Args []string
	// Env holds NAME=value pairs. Of the host's own environment a plugin sees only a few variables such as PATH.
	Env []string
	// SHA256 is the file's checksum in hex. If set, it is checked before every start.
	SHA256 string

	// Timeout bounds Analyze and Compare, for each million readings begun. The default is one minute.
	Timeout time.Duration
	// LongTimeout bounds Fit and actions. The default is twelve hours.
	LongTimeout time.Duration
	// Patience is how long the plugin may take to start, to answer a health check, or to give up a cancelled call.
	// The default is 30 seconds.
	Patience time.Duration
	// MaxMemory is the most that the process and its children may hold resident, in bytes.
	// It is enforced on Linux. The default is half of the machine's memory.
	MaxMemory int64
	// MaxPayload is the largest model, blob or action result that is accepted, in bytes. The default is 2 GiB.
	MaxPayload int64
}

func (s Spec) withDefaults() Spec {
	s.Timeout = cmp.Or(s.Timeout, time.Minute)
	s.LongTimeout = cmp.Or(s.LongTimeout, 12*time.Hour)
	s.Patience = cmp.Or(s.Patience, 30*time.Second)
	s.MaxMemory = cmp.Or(s.MaxMemory, machineMemory()/2)
	s.MaxPayload = cmp.Or(s.MaxPayload, 2<<30)
	return s
}

func (s Spec) timeoutFor(readings int) time.Duration {
	return s.Timeout * time.Duration(1+readings/1_000_000)
}

// Environ is the plugin's environment, less what the handshake adds.
func (s Spec) Environ() []string {
	env := append(Inherit("PATH", "HOME", "TMPDIR", "TEMP", "TMP", "LANG", "LC_ALL", "TZ", "SYSTEMROOT", "USERPROFILE"), "PYTHONUNBUFFERED=1")
	if s.MaxMemory > 0 {
		env = append(env, fmt.Sprint("GOMEMLIMIT=", s.MaxMemory/4*3))
	}
	return append(env, s.Env...)
}

// Checksum returns a file's SHA-256 in hex.
func Checksum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// Inherit returns NAME=value, for [Spec.Env], for each of the named variables that is set.
func Inherit(names ...string) []string {
	var env []string
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
