// Package dpwc is the analyzer that understands what people call their sensors. It reads a stream's name, unit
// and tags as words, proposes properties from them, and relates the words to others that it learned from text.
package dpwc

import (
	"encoding/json"
	"sync"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Name is the plugin's name.
const Name = "dpwc"

// analyzer holds what is worth keeping between calls. All of it can be rebuilt from the host's blobs.
type analyzer struct {
	mu        sync.Mutex
	knowledge *knowledge
	searcher  *searcher
	// writing lets one action at a time change the corpus.
	writing sync.Mutex
}

// Plugin describes the analyzer.
func Plugin() sdk.Plugin {
	a := &analyzer{}
	return sdk.Plugin{
		Name:        Name,
		Version:     "3",
		Description: "Reads names, units and tags as words",
		Settings: append([]sdk.Param{
			{Name: "engine", Description: "search engine that is sent the unknown words of new streams; none by default"},
		}, engineParams()...),
		Analyzer: a,
		Actions:  []sdk.Action{a.compareAction(), a.categoriesAction(), a.relatedAction(), a.crawlAction(), a.sourcesAction(), a.forgetAction()},
	}
}

func report(value any) (*sdk.ActionResult, error) {
	data, err := json.Marshal(value)
	return &sdk.ActionResult{Report: data}, err
}
