// Command build learns the built-in word model from the files of text that match some patterns.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/sensegraph/sensegraph/crawler"
	"github.com/sensegraph/sensegraph/plugins/dpwc/embedding"
	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
)

// words keeps the model under 6 MB.
const words = 41_000

func main() {
	output := flag.String("output", "builtin.model", "file to write")
	flag.Parse()
	if err := build(context.Background(), *output, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func build(ctx context.Context, output string, patterns []string) error {
	var trainer embedding.Trainer
	for _, pattern := range patterns {
		files, _ := filepath.Glob(pattern)
		if files == nil {
			return fmt.Errorf("no file matches %s", pattern)
		}
		for _, file := range files {
			err := crawler.ReadFile(ctx, file, func(p crawler.Paragraph) error {
				trainer.Add(slices.Collect(text.Words(p.Title)), slices.Collect(text.Words(p.Text)))
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	model, err := trainer.Train(ctx, words)
	if err != nil {
		return err
	}
	return os.WriteFile(output, model, 0o644)
}
