package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/storage/backup"
)

func (e *env) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the whole store to one file, while it is in use",
		Long: `Write readings, graph, labels, models, registrations and tokens, as of one moment, to FILE or to "-" for
standard output. The files of third-party analyzers and the settings file are not part of the store.`,
		Example: "  sensegraph backup monday.backup",
		Args:    cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			if strings.EqualFold(filepath.Ext(args[0]), ".gz") {
				return errors.New("a backup is compressed already: leave .gz off its name")
			}
			return e.download(ctx, c, request{method: "GET", path: "/api/v1/backup"}, args[0], 0o600)
		}),
	}
}

func (e *env) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty store from a backup",
		Long:  "Restore a backup, from either engine, into an empty data directory or MongoDB database that no server is using.",
		Example: `  sensegraph restore monday.backup --data ./restored
  sensegraph backup - --data ./old | sensegraph restore - --store mongodb://db.example.org/sensegraph`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if e.server != "" {
				return errors.New("restore works on the store itself, not through a server: give --data or --store")
			}
			file, err := e.open(args[0], "restoring")
			if err != nil {
				return err
			}
			defer file.Close()
			engine, err := e.openEngine(cmd.Context())
			if err != nil {
				return err
			}
			records, err := backup.Restore(cmd.Context(), file, engine)
			if err = errors.Join(err, engine.Close()); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			e.notice("restored %s", count(records, "record"))
			return nil
		},
	}
}
