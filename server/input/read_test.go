package input_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/server/input"
)

func loadFile(t *testing.T, path string, opt input.Options) (*input.Summary, []input.Series, error) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	opt.Name = path
	return input.Load(t.Context(), file, opt)
}

func TestRealLoggerFiles(t *testing.T) {
	listing, err := os.ReadFile(shareddata.Path(t, "loggers", "expected.csv"))
	if err != nil {
		t.Fatal(err)
	}
	expected, err := input.Records(bytes.NewReader(listing), "file", "points")
	if err != nil || len(expected) == 0 {
		t.Fatal(len(expected), err)
	}
	for _, row := range expected {
		t.Run(row.Get("file"), func(t *testing.T) {
			path := shareddata.Path(t, "loggers", row.Get("file"))
			summary, series, err := loadFile(t, path, input.Options{})
			if order := row.Get("date_order"); order != "" {
				if !errors.Is(err, input.ErrDateOrder) {
					t.Errorf("got %v, want to be asked for the date order", err)
				}
				summary, series, err = loadFile(t, path, input.Options{DateOrder: order})
			}
			if err != nil || summary.Refused > 0 {
				t.Fatal(err, summary)
			}
			is := func(s input.Series, i int, end string) bool {
				at, _ := time.Parse(time.RFC3339, row.Get(end+"_time"))
				value, _ := strconv.ParseFloat(row.Get(end+"_value"), 64)
				return s.Times[i] == at.UnixNano() && s.Values[i] == value
			}
			name := row.Get("column")
			if name == "state" || name == "_value" { // the streams of a long table are named by its rows
				name = ""
			}
			for i, s := range series {
				if strings.HasPrefix(summary.Columns[i].Name, name) && strconv.Itoa(len(s.Times)) == row.Get("points") && is(s, 0, "first") && is(s, len(s.Times)-1, "last") {
					return
				}
			}
			t.Errorf("no stream is %q as expected: %+v", row.Get("column"), summary.Columns)
		})
	}
}

func TestOtherFilesInRealFolders(t *testing.T) {
	notes, _ := filepath.Glob(filepath.Join(shareddata.Path(t), "*", "SOURCES.md"))
	for _, path := range append(notes, shareddata.Path(t, "SOURCES.md"), shareddata.Path(t, "streams", "labels.csv"), shareddata.Path(t, "names.csv")) {
		if _, _, err := loadFile(t, path, input.Options{}); !errors.Is(err, input.ErrNotReadings) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

const small = "time,Wärme\n2024-03-14 10:00,1\n2024-03-14 11:00,2\n"

func TestEncodings(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(small)
	const want = "Wärme: 2024-03-14T10:00=1 11:00=2"
	check(t, []example{{name: "gzip", text: zipped(small), want: want}, {name: "UTF-16", text: wide, want: want}})
}

func TestDamagedIsNotTheSameAsUnrelated(t *testing.T) {
	packed := zipped(small)
	for text, unrelated := range map[string]bool{
		"": true, "\x89PNG\r\n\x1a\n\x00\x00": true, "file,column,property\na.csv,c1,wind_speed\n": true, `{"name":"x","version":3}`: true,
		"# Notes\n\nThe logger was moved on 2024-03-14 by 3 m.\nIt was back in 2025, after 2 repairs.\n": true,
		"id,lat,lon\n1,50.5,8.5\n2,51.5,9.5\n": true,
		packed[:len(packed)-9]:                 false, "time,v\nsoon,1\nlater,2\n": false, "time,v\n2000-00-00,1\n": false, "time,v\n": false,
		"time,v\n2024-03-14 10:00,1\n" + strings.Repeat("x", 5<<20): false, "PK\x03\x04 cut": false,
	} {
		_, _, err := input.Load(t.Context(), strings.NewReader(text), input.Options{})
		if err == nil || errors.Is(err, input.ErrNotReadings) != unrelated {
			t.Errorf("%.50q: got %v", text, err)
		}
	}
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]any{"Notes on the site"})
	at := time.Date(2024, 2, 3, 10, 0, 0, 0, time.UTC)
	for _, sheet := range []string{"North", "South"} {
		_, _ = book.NewSheet(sheet)
		_ = book.SetSheetRow(sheet, "A2", &[]any{"Aika", "Level\n(m)"})
		_ = book.SetSheetRow(sheet, "A3", &[]any{at, 0.1234567890123})
		_ = book.SetSheetRow(sheet, "A5", &[]any{at.Add(10 * time.Minute), "oops"})
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	check(t, []example{{name: "two sheets", text: content.String(), refused: 2, says: says(`line 5: "oops"`),
		want: "Level (m) [m]: 2024-02-03T10:00=0.1234567890123\nSouth: Level (m) [m]: 2024-02-03T10:00=0.1234567890123"}})
}

// generated is a large file that is never held whole.
func generated(header string, count int, row func(out []byte, i int) []byte) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		out := []byte(header)
		for i := range count {
			if out = row(out, i); len(out) > 1<<16 || i == count-1 {
				if _, err := w.Write(out); err != nil {
					return
				}
				out = out[:0]
			}
		}
		w.Close()
	}()
	return r
}

type countingSink struct{ readings, first int64 }

func (c *countingSink) Append(_ int, times []int64, _ []float64, _ []int64) error {
	if c.readings == 0 {
		c.first = times[0]
	}
	c.readings += int64(len(times))
	return nil
}

func TestDateOrderFromFarDownInBoundedMemory(t *testing.T) {
	const count = 1_000_000
	file := generated("time,v\n", count, func(out []byte, i int) []byte {
		if i == count-1 {
			return append(out, "01/13/2024 00:00:00,1\n"...)
		}
		return append(out, "01/02/2024 10:00:00.000,20.5000000000\n"...)
	})
	defer file.Close()
	var before, after runtime.MemStats
	var sink countingSink
	runtime.ReadMemStats(&before)
	if _, err := input.Read(t.Context(), file, input.Options{}, &sink); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if sink.readings != count || time.Unix(0, sink.first).UTC().Month() != time.January {
		t.Errorf("got %+v", sink)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 20<<20 {
		t.Errorf("allocated %d MB for a file of 38 MB", used>>20)
	}
}

type failingSink struct{}

func (failingSink) Append(int, []int64, []float64, []int64) error { return os.ErrPermission }

func TestFailuresReachTheCaller(t *testing.T) {
	if _, err := input.Read(t.Context(), strings.NewReader(small), input.Options{}, failingSink{}); !errors.Is(err, os.ErrPermission) {
		t.Errorf("sink: got %v", err)
	}
	broken := io.MultiReader(strings.NewReader(small), iotest.ErrReader(os.ErrClosed))
	if _, _, err := input.Load(t.Context(), broken, input.Options{}); !errors.Is(err, os.ErrClosed) {
		t.Errorf("source: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := input.Load(ctx, strings.NewReader(small), input.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("context: got %v", err)
	}
}

func TestAnySpellingGivesTheSameReadings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
		separator, ending := pick("separator", ",", ";", "\t", ", "), pick("ending", "\n", "\r\n", "\r", "\n\n")
		layout := pick("layout", time.RFC3339, time.DateTime, "02.01.2006 15:04:05", "1/2/2006 3:04:05 PM", "2 Jan 2006 15:04:05", "20060102150405", "20060102T150405Z")
		mark := "."
		if separator[0] != ',' {
			mark = pick("mark", ".", ",")
		}
		text := pick("title", "", "Garden logger"+ending, "Exported"+separator+"2020-05-05"+ending) + "Time" + separator + "level" + ending
		at := time.Date(rapid.IntRange(1980, 2025).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 13, 0, 0, 0, 0, time.UTC)
		var want input.Series
		for _, hundredths := range rapid.SliceOfN(rapid.IntRange(-9000, 9000), 1, 30).Draw(t, "values") {
			at = at.Add(time.Duration(rapid.IntRange(1, 7200).Draw(t, "step")) * time.Second)
			want.Times, want.Values = append(want.Times, at.UnixNano()), append(want.Values, float64(hundredths)/100)
			text += at.Format(layout) + separator + strings.Replace(fmt.Sprint(float64(hundredths)/100), ".", mark, 1) + ending
		}
		summary, got, err := input.Load(context.Background(), iotest.OneByteReader(strings.NewReader(text)), input.Options{})
		if err != nil || len(got) != 1 || summary.Columns[0].Name != "level" || !slices.Equal(got[0].Times, want.Times) || !slices.Equal(got[0].Values, want.Values) {
			t.Fatalf("%q: got %v, %v", text, got, err)
		}
	})
}

type checkingSink struct {
	t       *testing.T
	columns int
}

func (c *checkingSink) Append(column int, times []int64, values []float64, lines []int64) error {
	c.columns = max(c.columns, column+1)
	if len(times) != len(values) || len(times) != len(lines) || slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v - v) }) {
		c.t.Errorf("appended %v, %v, %v", times, values, lines)
	}
	return nil
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		small, "#YY MM DD hh mm a\n#yr mo dy hr mn m\n2020 01 02 03 40 1\n", "site;Date;Time;name;value;unit\nA;14.03.24;1:00 PM;t;1,5;K\n",
		"tz = 1\nfields = timestamp TA\nunits_offset = 0 1\n2020-01-01T00:00 1\n", "m,a=b v=1i,s=\"x\" 1710410400\n",
		`[{"bn":"a","bt":1.6e9,"n":"b","v":1}]`, `{"channel":{"id":1},"feeds":[{"created_at":"2024-03-14T10:00:00Z","field1":"1"}]}`,
		"{\"ts\":1710410400,\"a\":{\"b\":1}}\n{\"ts\":1710410401,\"a\":[1]}\n", "   a   b\nDate Time c\n1/13/24 1:00a 1\n",
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, feed bool) {
		sink, opt := &checkingSink{t: t}, input.Options{}
		if feed {
			opt = live
		}
		summary, err := input.Read(t.Context(), strings.NewReader(text), opt, sink)
		if err != nil {
			return
		}
		names := map[string]bool{}
		for _, c := range summary.Columns {
			name := fmt.Sprint(c.Station, " ", c.Name)
			if names[name] || c.Station >= len(summary.Stations) {
				t.Errorf("column %+v is repeated or has no station", c)
			}
			names[name] = true
		}
		if sink.columns > len(summary.Columns) {
			t.Errorf("readings went to column %d of %d", sink.columns, len(summary.Columns))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	at := func(i int) time.Time { return time.Unix(1.7e9+int64(i)*600, 0).UTC() }
	for _, format := range []struct {
		name, header string
		rows         int
		row          func(out []byte, i int) []byte
	}{
		{"narrow CSV", "time,a\n", 500_000, func(out []byte, i int) []byte {
			return fmt.Appendf(out, "%s,%.2f\n", at(i).Format(time.RFC3339), 20*math.Sin(float64(i)))
		}},
		{"wide CSV", "time,a,b,c,d,e,f,g,h\n", 100_000, func(out []byte, i int) []byte {
			out = at(i).AppendFormat(out, time.DateTime)
			for j := range 8 {
				out = fmt.Appendf(out, ",%.*f", j%4, 500*math.Sin(float64(i*j)))
			}
			return append(out, '\n')
		}},
		{"line protocol", "", 5000, func(out []byte, i int) []byte {
			return fmt.Appendf(out, "weather,station=s1 c%d=%.2f %d\n", i%8, 20*math.Sin(float64(i)), at(i/8).UnixNano())
		}},
		{"JSON Lines", "", 20_000, func(out []byte, i int) []byte {
			return fmt.Appendf(out, `{"time":%d,"a":%.2f,"b":%d}`+"\n", at(i).Unix(), 20*math.Sin(float64(i)), i%90)
		}},
	} {
		b.Run(format.name, func(b *testing.B) {
			text, _ := io.ReadAll(generated(format.header, format.rows, format.row))
			var sink countingSink
			b.ReportAllocs()
			for b.Loop() {
				if _, err := input.Read(b.Context(), bytes.NewReader(text), input.Options{}, &sink); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(sink.readings)/b.Elapsed().Seconds()/1e6, "Mreadings/s")
		})
	}
}
