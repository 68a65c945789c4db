package cli

import (
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/plugins/dpwc"
	"github.com/sensegraph/sensegraph/plugins/dpwc/profile"
)

func TestWordsCrawlCompareAndForget(t *testing.T) {
	data := "--data=" + t.TempDir()
	score := func() *float64 { return runJSON[dpwc.Pair](t, "words", "compare", data, "blorvik", "rain")[0].Score }
	if score() != nil {
		t.Fatal("scored an unknown word")
	}
	notes := tempFile(t, "notes.txt", "Heavy blorvik brings rain and flooding to the valley.")
	if got := runJSON[dpwc.Crawled](t, "words", "crawl", data, notes); len(got) != 1 || got[0].Paragraphs != 1 {
		t.Fatal(got)
	}
	if s := score(); s == nil || *s < .3 || !strings.Contains(run(t, "words", "sources", data), notes) {
		t.Error("the crawl taught nothing")
	}
	if got := runJSON[profile.Category](t, "words", "categories", data, "--method=dpw", "blorvik"); len(got) != 1 || len(got[0].Words) < 4 {
		t.Error(got)
	}
	run(t, "words", "forget", data, notes)
	refused(t, "nothing is known", "words", "categories", data, "blorvik")
	refused(t, "absent.txt", "words", "crawl", data, "absent.txt")
}

func TestWordsComparePairs(t *testing.T) {
	data := "--data=" + t.TempDir()
	compare := func(text string) string {
		return run(t, "words", "compare", data, "--pairs", tempFile(t, "pairs.csv", text))
	}
	clean := compare("word1,word2\nrain,drizzle\n=zzqq(),rain\n")
	if !strings.HasPrefix(clean, "word1,word2,score\nrain,drizzle,0.") || !strings.HasSuffix(clean, "\n'=zzqq(),rain,\n") {
		t.Error(clean)
	}
	if typed := compare("\ufeffMy pairs\r\n\r\nWord1; Word2\r\nrain; drizzle\r\n;\r\n=zzqq();rain\r\n"); typed != clean {
		t.Error(typed)
	}
	refused(t, "line 3", "words", "compare", data, "--pairs", tempFile(t, "pairs.csv", "word1,word2\nrain,snow\nhail,\n"))
	refused(t, "two words", "words", "compare", data, "rain")
	refused(t, "vectors", "words", "compare", data, "--method=magic", "rain", "snow")
}
