package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sensegraph/sensegraph/server/params"
)

func defaultDataDir() string {
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	switch runtime.GOOS {
	case "windows":
		dir, _ = os.UserCacheDir() // the local, not the roaming, application data
	case "darwin":
		dir, _ = os.UserConfigDir()
	}
	return filepath.Join(dir, "sensegraph")
}

func (e *env) dataDir() string { return cmp.Or(e.data, defaultDataDir()) }

// configure fills the settings that no flag gave from the environment, and then from the settings file.
// The settings are where the store is, and the flags of serve.
func (e *env) configure(cmd *cobra.Command) error {
	if e.server != "" && (e.data != "" || e.store != "") {
		return errors.New("--server cannot go with --data or --store")
	}
	serve, _, _ := cmd.Root().Find([]string{"serve"})
	settings := pflag.NewFlagSet("", pflag.ContinueOnError)
	settings.AddFlagSet(serve.LocalNonPersistentFlags())
	e.dataByFlag = e.data != ""
	placed := e.data != "" || e.store != "" || e.server != ""
	for _, name := range []string{"data", "store", "server", "config"} {
		settings.AddFlag(cmd.Root().PersistentFlags().Lookup(name))
	}
	set := func(f *pflag.Flag, from string, values ...any) error {
		// A directory named on the command line is meant, whatever server is the usual one.
		if f.Changed || f.Name == "server" && (placed || cmd == serve) {
			return nil
		}
		for _, value := range values {
			if err := settings.Set(f.Name, fmt.Sprint(value)); err != nil {
				return fmt.Errorf("%s: %w", from, err)
			}
		}
		return nil
	}

	var err error
	settings.VisitAll(func(f *pflag.Flag) {
		name := "SENSEGRAPH_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" {
			err = errors.Join(err, set(f, "$"+name, value))
		}
	})
	if err != nil {
		return err
	}
	path := cmp.Or(e.config, filepath.Join(e.dataDir(), "config.yaml"))
	text, err := os.ReadFile(path)
	if err != nil {
		if e.config == "" && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	var file map[string]any
	if err := yaml.Unmarshal(text, &file); err != nil {
		return fmt.Errorf("%s: %s", path, yaml.FormatError(err, false, false))
	}
	for key, value := range file {
		f := settings.Lookup(strings.ToLower(strings.ReplaceAll(key, "_", "-")))
		if f == nil {
			return fmt.Errorf("%s: unknown setting %q: the settings are the flags of `sensegraph serve`", path, key)
		}
		values, isList := value.([]any)
		if !isList && value != nil {
			values = []any{value}
		}
		if err := set(f, path, values...); err != nil {
			return err
		}
	}
	return nil
}

// addFlags gives cmd a flag for each option of the structs, but for those named in except.
func addFlags(cmd *cobra.Command, options any, except ...string) {
	for _, f := range params.Fields(options) {
		name, usage := strings.ReplaceAll(f.Name, "_", "-"), strings.ToLower(f.Doc[:1])+f.Doc[1:]
		if slices.Contains(except, f.Name) {
			continue
		}
		switch into := f.Value.Addr().Interface().(type) {
		case *string:
			cmd.Flags().StringVar(into, name, *into, usage)
		case *[]string:
			cmd.Flags().StringArrayVar(into, name, *into, usage+" (repeatable)")
		case *bool:
			cmd.Flags().BoolVar(into, name, *into, usage)
		case *int:
			cmd.Flags().IntVar(into, name, *into, usage)
		case *float64:
			cmd.Flags().Float64Var(into, name, *into, usage)
		default:
			panic(fmt.Sprintf("option %s is a %T", f.Name, into))
		}
	}
}
