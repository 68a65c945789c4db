package gizmo

import (
	_ "embed" // for the prelude
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"

	"github.com/dop251/goja"
	gojaparser "github.com/dop251/goja/parser"
)

const (
	workerEnv  = "SENSEGRAPH_GIZMO_WORKER" // holds the memory limit
	exitMemory = 3
)

//go:embed prelude.js
var prelude string

// ServeIfAsked runs scripts and never returns if an Engine started this process. Call it first in main and TestMain.
func ServeIfAsked() {
	limit, err := strconv.Atoi(os.Getenv(workerEnv))
	if err != nil {
		return
	}
	debug.SetMemoryLimit(int64(limit) / 4 * 3) // garbage is collected before it counts against the script
	debug.SetMaxStack(limit / 4)
	w := &scriptRunner{conn: newConn(os.Stdin, os.Stdout), prelude: goja.MustCompile("gizmo", prelude, true), inbox: make(chan message)}
	go w.listen()
	for script := range w.inbox {
		stop := make(chan struct{})
		go watchMemory(uint64(limit), stop)
		kind, text := w.run(script.text)
		close(stop)
		if w.send(kind, text) != nil {
			os.Exit(0)
		}
	}
}

// watchMemory ends the process once it is over the limit. No call of the interpreter's can hold this up,
// and a huge allocation is counted before its pages are filled.
func watchMemory(limit uint64, stop <-chan struct{}) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	tick := time.NewTicker(2 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-stop:
			return
		case <-tick.C:
			if metrics.Read(samples); samples[0].Value.Uint64()+samples[1].Value.Uint64() > limit {
				os.Exit(exitMemory)
			}
		}
	}
}

type message struct {
	kind byte
	text string
}

type scriptRunner struct {
	conn
	prelude *goja.Program
	inbox   chan message
}

// listen reads all the time, so that the worker ends with the engine even in the middle of an endless script.
func (w *scriptRunner) listen() {
	for {
		kind, text, err := w.receive(math.MaxInt)
		if err != nil {
			os.Exit(0)
		}
		w.inbox <- message{kind, string(text)}
	}
}

// run runs a script in an interpreter of its own, and returns the message that ends it.
func (w *scriptRunner) run(script string) (kind byte, text string) {
	vm := goja.New()
	vm.SetParserOptions(gojaparser.WithDisableSourceMaps) // a source map comment would name a file to read
	vm.SetMaxCallStackSize(5000)
	last, err := w.evaluate(vm, script)
	var overflow *goja.StackOverflowError
	var thrown *goja.Exception
	switch {
	case errors.As(err, &overflow):
		return kindError, "the script's calls nest too deeply"
	case errors.As(err, &thrown):
		text = "the script threw an exception"
		_ = vm.Try(func() { text = thrown.Value().String() })
		for _, frame := range thrown.Stack() {
			if at := frame.Position(); frame.SrcName() == "script" {
				return kindError, fmt.Sprintf("line %d, column %d: %s", at.Line, at.Column, text)
			}
		}
		// A syntax error has its place only in its text.
		return kindError, regexp.MustCompile(`^(?:SyntaxError: )+(.*) at script:(\d+):(\d+)$`).ReplaceAllString(text, "line $2, column $3: SyntaxError: $1")
	case err != nil:
		return kindError, err.Error()
	}
	return kindDone, last
}

func (w *scriptRunner) evaluate(vm *goja.Runtime, script string) (string, error) {
	install, err := vm.RunProgram(w.prelude)
	if err != nil {
		return "", err
	}
	call := func(f goja.Value, args ...goja.Value) (goja.Value, error) {
		callable, _ := goja.AssertFunction(f) // both are the prelude's functions
		return callable(goja.Undefined(), args...)
	}
	host := map[string]any{"steps": steps, "finals": finals, "constructors": constructors, "filters": filters, "ask": w.ask,
		"emit": func(value string) error { return w.send(kindEmit, value) }}
	finish, err := call(install, vm.ToValue(host))
	if err != nil {
		return "", err
	}
	value, err := vm.RunScript("script", script)
	if err != nil {
		return "", err
	}
	if value, err = call(finish, value); err != nil {
		return "", err
	}
	return value.String(), nil
}

// ask returns the engine's reply to a query, after a letter that gives its kind.
func (w *scriptRunner) ask(query string) (string, error) {
	if err := w.send(kindQuery, query); err != nil {
		return "", err
	}
	reply := <-w.inbox
	return string(reply.kind) + reply.text, nil
}
