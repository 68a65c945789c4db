package cli

import (
	"context"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/tokens"
)

func (e *env) tokenCommand() *cobra.Command {
	var req api.TokenRequest
	create := &cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token and print its secret, this once",
		Example: "  sensegraph token create gateway --scope write\n  sensegraph token create guest --lifetime 7d",
		Args:    cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			var made api.NewToken
			req.Name = args[0]
			if err := c.post(ctx, "/api/v1/tokens", nil, req, &made); err != nil {
				return err
			}
			if e.json {
				return printJSON(e, made)
			}
			e.notice("token %s has the %s scope. Its secret is not stored, so keep it now:", made.ID, made.Scope)
			e.say("%s", made.Secret)
			return nil
		}),
	}
	create.Flags().StringVar((*string)(&req.Scope), "scope", string(tokens.Read), "what it may do: read, write or admin")
	create.Flags().StringVar(&req.Lifetime, "lifetime", "", "how long it lasts, such as 12h or 30d (default until revoked)")

	cmd := &cobra.Command{Use: "token", Short: "Make, list and revoke access tokens"}
	cmd.AddCommand(create, &cobra.Command{
		Use:   "list",
		Short: "List the tokens",
		Args:  cobra.NoArgs,
		RunE: e.withStore(func(ctx context.Context, c *client, _ []string) error {
			var list []tokens.Token
			if err := c.get(ctx, "/api/v1/tokens", nil, &list); err != nil {
				return err
			}
			return printRows(e, list, "ID\tNAME\tSCOPE\tCREATED\tEXPIRES", func(t tokens.Token) []any {
				expires := "never"
				if !t.Expires.IsZero() {
					expires = t.Expires.UTC().Format(time.RFC3339)
				}
				return []any{t.ID, t.Name, t.Scope, t.Created.UTC().Format(time.RFC3339), expires}
			})
		}),
	}, &cobra.Command{
		Use:   "revoke ID",
		Short: "End a token at once",
		Args:  cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			return c.call(ctx, request{method: "DELETE", path: "/api/v1/tokens/" + url.PathEscape(args[0])}, nil)
		}),
	})
	return cmd
}
