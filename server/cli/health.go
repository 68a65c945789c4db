package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (e *env) healthCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "health",
		Short: "Succeed if the server is up and can reach its store",
		Long:  "Ask the server that holds the data directory, or the one at --server. It serves as a container's health check.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			c := e.holder(cmd.Context())
			if e.server != "" {
				c, err = e.remote()
			} else if c == nil {
				err = fmt.Errorf("no server is running on %s", e.dataDir())
			}
			if err != nil {
				return err
			}
			return c.copy(cmd.Context(), request{method: "GET", path: "/healthz"}, e.stdout)
		},
	}
}
