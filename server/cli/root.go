// Package cli is the command line. Commands that touch a store are clients of the HTTP API: of a server if one
// is named or holds the data directory, and otherwise of the same handler in this process.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/graph/gizmo"
	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/server/version"
)

// env is what every command shares.
type env struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	progress       *progress

	data, store, server, config string
	json                        bool
	// dataByFlag says that the command line itself named the data directory.
	dataByFlag bool
}

// ServeIfAsked turns this process into a helper of its parent, if it was started as one. Tests call it in TestMain.
func ServeIfAsked() {
	builtin.ServeIfAsked()
	gizmo.ServeIfAsked()
}

// Main runs the program and exits.
func Main() {
	ServeIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	e := &env{stdin: interruptible(ctx, stdin), progress: newProgress(stderr)}
	e.stdout, e.stderr = e.progress.around(stdout), e.progress.around(stderr)
	root := e.root()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(e.stdout)
	root.SetErr(e.stderr)
	err := root.ExecuteContext(ctx)
	e.progress.clear()
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	message := err.Error()
	if file, ok := errors.AsType[*fs.PathError](err); ok && (file.Op == "stat" || file.Op == "open") {
		message = strings.Replace(message, file.Op+" "+file.Path, file.Path, 1)
	}
	e.notice("sensegraph: %s", message)
	return 1
}

func (e *env) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "sensegraph",
		Short: "A knowledge graph of sensor data",
		Long: `sensegraph works out what each stream of sensor readings measures, which streams resemble it,
how it behaves and how often to sample it, and publishes all that as a knowledge graph.`,
		Example: `  sensegraph demo
  sensegraph identify logger.csv
  sensegraph ingest ./loggers && sensegraph serve`,
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return e.configure(cmd) },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&e.data, "data", "", "data `directory` (default "+defaultDataDir()+")")
	flags.StringVar(&e.store, "store", "", "keep the data in the MongoDB at this `URI`, as a cluster does")
	flags.StringVar(&e.server, "server", "", "work through the server at this `URL`, with $SENSEGRAPH_TOKEN")
	flags.StringVar(&e.config, "config", "", "settings `file` (default config.yaml in the data directory)")
	flags.BoolVar(&e.json, "json", false, "print results as JSON Lines")
	_ = root.MarkPersistentFlagDirname("data")
	root.SetFlagErrorFunc(usageError)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	// One line for each command.
	group("Start here:",
		e.demoCommand(),
		e.identifyCommand(),
		e.serveCommand(),
	)
	group("Streams:",
		e.ingestCommand(),
		e.analyzeCommand(),
		e.streamsCommand(),
	)
	group("The graph:",
		e.importCommand(),
		e.exportCommand(),
		e.queryCommand(),
	)

	group("Models and analyzers:",
		e.trainCommand(),
		e.evaluateCommand(),
		e.wordsCommand(),
		e.pluginCommand(),
	)

	group("Generating and sampling:",
		e.generateCommand(),
		e.samplingCommand(),
	)

	group("Operations:",
		e.tokenCommand(),
		e.backupCommand(),
		e.restoreCommand(),
		e.healthCommand(),
	)
	explainUsage(root)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s (see --help)", err, cmd.UseLine())
}

func noSubcommand(cmd *cobra.Command, args []string) error {
	err := cobra.NoArgs(cmd, args)
	if err == nil {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("%w: did you mean %s?", err, strings.Join(near, " or "))
	}
	return err
}

// explainUsage makes a wrong number of arguments show the usage, and a mistyped subcommand fail.
func explainUsage(cmd *cobra.Command) {
	if cmd.HasSubCommands() && cmd.HasParent() && !cmd.Runnable() {
		cmd.Args, cmd.RunE = noSubcommand, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return usageError(cmd, err)
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		explainUsage(sub)
	}
}
