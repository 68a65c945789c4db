package crawler

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, _ = z.Write([]byte(text))
	z.Close()
	return b.String()
}

func readAll(t *testing.T, name, content string) (got []Paragraph, err error) {
	err = ReadFile(t.Context(), write(t, filepath.Join(t.TempDir(), name), content), func(p Paragraph) error {
		got = append(got, p)
		return nil
	})
	return got, err
}

func TestReadFile(t *testing.T) {
	const plain = "rain falls\r\nat night\r\n\r\nDew\tforms at dawn\r\n"
	want := []Paragraph{{Text: "rain falls at night"}, {Title: "Dew", Text: "forms at dawn"}}
	bzipped, _ := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWe+hCe8AABFVgAAyQAAEACfnnIAgACImmgMQaeoUwmmgNMQIRCgg0maDWUebG3eLsoblsO4uApA/i7kinChId9CE94A=")
	for name, content := range map[string]string{
		"a.txt": plain, "a.txt.gz": gzipped(plain), "a.bz2": string(bzipped), "bom.txt": "\ufeff" + plain,
		"utf16.txt": "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
	} {
		if got, err := readAll(t, name, content); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	got, err := readAll(t, "a.html.gz", gzipped("<meta charset=latin1><title>Dew</title><script>a = b + c</script><p>ros\xe9e at <b>d</b>awn<ul><li>on the grass"))
	if want := []Paragraph{{Title: "Dew", Text: "rosée at dawn"}, {Title: "Dew", Text: "on the grass"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("HTML: %q, %v", got, err)
	}
}

func TestOneLongLineKeepsItsWords(t *testing.T) {
	got, err := readAll(t, "a.txt", strings.Repeat("humidity ", 50_000))
	words := 0
	for _, p := range got {
		words += strings.Count(p.Text, "humidity")
	}
	if err != nil || words != 50_000 {
		t.Errorf("%d words, %v", words, err)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	whole := gzipped(strings.Repeat("rain falls ", 1000))
	for name, content := range map[string]string{"picture.txt": "\x89PNG\r\n\x1a\n\x00\x00", "cut.gz": whole[:len(whole)-9], "stub.gz": whole[:12]} {
		if _, err := readAll(t, name, content); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.md", "b/c.HTML.gz", "d.png", ".git/e.txt"} {
		write(t, filepath.Join(dir, name), "x")
	}
	if got, err := Files(dir); err != nil || !slices.Equal(got, []string{filepath.Join(dir, "a.md"), filepath.Join(dir, "b", "c.HTML.gz")}) {
		t.Errorf("%v, %v", got, err)
	}
	if _, err := Files(t.TempDir()); err == nil {
		t.Error("an empty folder is no error")
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a\tb\n\nc", false)
	f.Add("<p>a b c<br>d", true)
	f.Fuzz(func(t *testing.T, content string, isHTML bool) {
		_ = read(strings.NewReader(content), isHTML, func(p Paragraph) error {
			if p.Text == "" {
				t.Error("empty paragraph")
			}
			return nil
		})
	})
}
