package host

import (
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

const (
	logBytes     = 16 << 10
	logLines     = 100
	logLineBytes = 400
	// byteTime holds a plugin's output to 10 MB a second, so that a flood costs the host little.
	byteTime = 100 * time.Nanosecond
)

// tail keeps the end of a plugin's output, across restarts.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	t.data = append(t.data, p[max(0, len(p)-logBytes):]...)
	if len(t.data) > 2*logBytes {
		t.data = append(t.data[:0], t.data[len(t.data)-logBytes:]...)
	}
	t.mu.Unlock()
	time.Sleep(time.Duration(len(p)) * byteTime)
	return len(p), nil
}

func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(t.data)) {
		if line = printable(strings.TrimRightFunc(line, unicode.IsSpace), logLineBytes); line != "" {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-logLines):]
}

// printable makes a plugin's text safe to show on a terminal.
func printable(s string, limit int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, protocol.Clip(s, limit))
}
