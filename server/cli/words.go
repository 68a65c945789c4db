package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/plugins/dpwc"
	"github.com/sensegraph/sensegraph/plugins/dpwc/profile"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/export"
	"github.com/sensegraph/sensegraph/server/input"
)

func (e *env) wordsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "words", Short: "Learn what words mean from text, and compare them"}
	cmd.AddCommand(e.wordsCrawlCommand(), e.wordsCompareCommand(), e.wordsCategoriesCommand(), &cobra.Command{
		Use:   "sources",
		Short: "List the files, folders and sites in the corpus",
		Args:  cobra.NoArgs,
		RunE: e.withStore(func(ctx context.Context, c *client, _ []string) error {
			var corpus dpwc.Corpus
			if err := e.wordsAction(ctx, c, "sources", nil, nil, &corpus); err != nil {
				return err
			}
			return e.printCorpus(corpus)
		}),
	}, &cobra.Command{
		Use:   "forget SOURCE",
		Short: `Take a source out of the corpus, or with "` + dpwc.Searches + `" all cached search results`,
		Args:  cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			source := args[0]
			if source != dpwc.Searches {
				source = absoluteSource(source)
			}
			_, err := e.changeCorpus(ctx, c, "forget", []string{"source=" + source})
			return err
		}),
	})
	return cmd
}

// wordsAction runs an action of the word analyzer, with body as its JSON input, and decodes its report.
func (e *env) wordsAction(ctx context.Context, c *client, name string, params []string, body, report any) error {
	r, closer, err := e.actionRequest(dpwc.Name, name, api.ActionQuery{Param: params})
	if err != nil {
		return err
	}
	defer closer.Close()
	r.body = body
	var reply api.ActionReply
	if err := c.call(ctx, r, &reply); err != nil {
		return err
	}
	return json.Unmarshal(reply.Report, report)
}

// wordsFlags gives a command a flag for each parameter of an action, but for those that its arguments fill.
// The function that it returns lists the flags' values.
func wordsFlags(cmd *cobra.Command, action string, filled ...string) func() []string {
	var names []string
	for _, a := range dpwc.Plugin().Actions {
		for _, p := range a.Params {
			if a.Name != action || slices.Contains(filled, p.Name) {
				continue
			}
			names = append(names, p.Name)
			if p.Default == "false" {
				cmd.Flags().Bool(p.Name, false, p.Description)
			} else {
				cmd.Flags().String(p.Name, p.Default, p.Description)
			}
		}
	}
	return func() (params []string) {
		for _, name := range names {
			params = append(params, name+"="+cmd.Flags().Lookup(name).Value.String())
		}
		return params
	}
}

// absoluteSource makes a path absolute, since the analyzer that reads it has another working directory.
func absoluteSource(source string) string {
	if path, err := filepath.Abs(source); err == nil && dpwc.IsLocal(source) {
		return path
	}
	return source
}

// changeCorpus runs an action that changes what the analyzer knows, and waits for the streams to catch up.
func (e *env) changeCorpus(ctx context.Context, c *client, action string, params []string) (corpus dpwc.Corpus, err error) {
	if err = e.wordsAction(ctx, c, action, params, nil, &corpus); err == nil {
		_, err = e.analyze(ctx, c, api.AnalyzeRequest{})
	}
	return corpus, err
}

func (e *env) printCorpus(corpus dpwc.Corpus) error {
	if corpus.Words > 0 {
		e.notice("the model learned from the corpus has %s", count(corpus.Words, "word"))
	}
	return printRows(e, corpus.Sources, "SOURCE\tPARAGRAPHS\tSTATUS", func(s dpwc.Crawled) []any {
		return []any{s.Source, s.Paragraphs, s.Status}
	})
}

func (e *env) wordsCrawlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crawl SOURCE...",
		Short: "Add files, sites or search results to the corpus",
		Long: `A source is a file or folder of HTML or text (plain, gzip or bzip2), the address of a site to walk,
or a search engine: searx:URL, mediawiki:URL, duckduckgo, yacy:URL, kiwix:URL, omega:URL, or the address of any
results page with {word} in it and --selector. Only the hosts named are contacted. Run it again to resume.`,
		Example: `  sensegraph words crawl manuals/
  sensegraph words crawl https://wiki.example.org/sensors/ --depth 2
  sensegraph words crawl searx:http://localhost:8888 --words lysimeter,piezometer`,
		Args: cobra.MinimumNArgs(1),
	}
	flags := wordsFlags(cmd, "crawl", "sources")
	cmd.RunE = e.withStore(func(ctx context.Context, c *client, args []string) error {
		for i, arg := range args {
			args[i] = absoluteSource(arg)
		}
		corpus, err := e.changeCorpus(ctx, c, "crawl", append(flags(), "sources="+strings.Join(args, "\n")))
		if err != nil {
			return err
		}
		return e.printCorpus(corpus)
	})
	return cmd
}

func (e *env) wordsCompareCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:     "compare A B | --pairs CSV",
		Short:   "Score how alike words are, from 0 to 1",
		Example: "  sensegraph words compare rain precipitation\n  sensegraph words compare --pairs pairs.csv --method dpwc",
		Args: func(_ *cobra.Command, args []string) error {
			if path == "" && len(args) != 2 || path != "" && len(args) != 0 {
				return errors.New("give two words, or --pairs")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&path, "pairs", "", "`file` with columns word1 and word2, or - for stdin")
	flags := wordsFlags(cmd, "compare", "word1", "word2")
	cmd.RunE = e.withStore(func(ctx context.Context, c *client, args []string) error {
		pairs, err := e.readPairs(path, args)
		if err != nil {
			return err
		}
		var compared dpwc.Comparison
		if err := e.wordsAction(ctx, c, "compare", flags(), pairs, &compared); err != nil {
			return err
		}
		return e.printPairs(compared.Pairs)
	})
	return cmd
}

func (e *env) readPairs(path string, args []string) ([]dpwc.Pair, error) {
	if path == "" {
		return []dpwc.Pair{{Word1: args[0], Word2: args[1]}}, nil
	}
	file, err := e.open(path, "reading")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := input.Records(file, "word1", "word2")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	pairs := make([]dpwc.Pair, len(rows))
	for i, row := range rows {
		if pairs[i] = (dpwc.Pair{Word1: row.Get("word1"), Word2: row.Get("word2")}); pairs[i].Word1 == "" || pairs[i].Word2 == "" {
			return nil, fmt.Errorf("%s line %d: a pair needs both word1 and word2", path, row.Line)
		}
	}
	return pairs, nil
}

func (e *env) printPairs(pairs []dpwc.Pair) error {
	out, unknown := []byte("word1,word2,score\n"), 0
	for _, p := range pairs {
		for _, word := range []string{p.Word1, p.Word2} {
			out = append(export.AppendText(out, printable(word, "")), ',')
		}
		if p.Score != nil {
			out = strconv.AppendFloat(out, *p.Score, 'f', -1, 64)
		} else {
			unknown++
		}
		out = append(out, '\n')
	}
	if unknown > 0 {
		e.notice("no score for %s with an unknown word; `sensegraph words crawl` can teach it", count(unknown, "pair"))
	}
	if e.json {
		return printJSON(e, pairs...)
	}
	_, err := e.stdout.Write(out)
	return err
}

func (e *env) wordsCategoriesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "categories WORD", Short: "Show the categories of a word", Args: cobra.ExactArgs(1)}
	flags := wordsFlags(cmd, "categories", "word")
	cmd.RunE = e.withStore(func(ctx context.Context, c *client, args []string) error {
		var senses dpwc.Senses
		if err := e.wordsAction(ctx, c, "categories", append(flags(), "word="+args[0]), nil, &senses); err != nil {
			return err
		}
		if len(senses.Categories) == 0 {
			return fmt.Errorf("nothing is known of %q; `sensegraph words crawl` can teach it", args[0])
		}
		return printRows(e, senses.Categories, "AFFINITY\tWORDS", func(c profile.Category) []any {
			var words []string
			for _, d := range c.Words[:min(len(c.Words), 10)] {
				words = append(words, d.Word)
			}
			return []any{fmt.Sprintf("%.2f", c.Affinity), strings.Join(words, " ")}
		})
	})
	return cmd
}
