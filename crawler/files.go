package crawler

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxFileBytes and maxHTMLBytes bound a file after decompression.
	maxFileBytes = 4 << 30
	maxHTMLBytes = 64 << 20
	// Text with no blank lines is cut into paragraphs of about maxParagraph bytes.
	maxParagraph = 4096
	maxTitle     = 200
)

// Files lists the HTML and text files under a folder, leaving out hidden ones. Given a file, it lists just that.
func Files(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		return []string{path}, nil
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is neither a file nor a folder", path)
	}
	var files []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && err == nil && entry.Name()[0] == '.'; {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && entry.Type().IsRegular() && slices.Contains(strings.Fields(".txt .text .tsv .md .rst .html .htm .xhtml"), extension(name)):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .txt, .tsv, .md, .rst or .html file", path)
	}
	return files, err
}

// extension is a name's ending before any for compression.
func extension(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".bz2"))
}

// ReadFile emits the paragraphs of an HTML or text file, which may be compressed with gzip or bzip2.
// In text, blank lines end paragraphs, and a line of the form "title<TAB>text" is one by itself.
func ReadFile(ctx context.Context, path string, emit func(Paragraph) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	err = read(file, strings.Contains(extension(path), "htm"), func(p Paragraph) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return emit(p)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func read(r io.Reader, isHTML bool, emit func(Paragraph) error) error {
	r, err := decompress(bufio.NewReaderSize(r, 64<<10))
	if err != nil {
		return err
	}
	in := bufio.NewReader(r)
	start, err := in.Peek(512)
	if len(start) == 0 && errors.Is(err, io.EOF) {
		return nil
	}
	kind := http.DetectContentType(start)
	switch {
	case isHTML || strings.HasPrefix(kind, "text/html"):
		doc, err := parseHTML(limited(in, maxHTMLBytes), "")
		if err != nil {
			return err
		}
		return htmlParagraphs(doc, "", emit)
	case !strings.HasPrefix(kind, "text/"):
		return fmt.Errorf("this is %s, not HTML or text", kind)
	}
	return textParagraphs(transform.NewReader(limited(in, maxFileBytes), unicode.BOMOverride(transform.Nop)), "", emit)
}

func decompress(r *bufio.Reader) (io.Reader, error) {
	start, _ := r.Peek(10) // a shorter file is neither
	switch {
	case bytes.HasPrefix(start, []byte{0x1f, 0x8b}):
		return gzip.NewReader(r)
	case bytes.HasPrefix(start, []byte("BZh")) && bytes.HasSuffix(start, []byte("1AY&SY")):
		return bzip2.NewReader(r), nil
	}
	return r, nil
}

// limited fails with [http.MaxBytesError] past limit bytes, where [io.LimitReader] would end quietly.
func limited(r io.Reader, limit int64) io.Reader {
	return tooLarge{http.MaxBytesReader(nil, io.NopCloser(r), limit)}
}

// tooLarge rewords the limit's error, which speaks of a request body.
type tooLarge struct{ io.Reader }

var errTooLarge = errors.New("larger than the limit")

func (r tooLarge) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fmt.Errorf("%w of %d bytes", errTooLarge, over.Limit)
	}
	return n, err
}

func textParagraphs(r io.Reader, url string, emit func(Paragraph) error) error {
	const maxLine = 64 << 10
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, maxLine), 2*maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if line == nil && len(data) >= maxLine {
			if advance = bytes.LastIndexByte(data, ' ') + 1; advance == 0 {
				advance = len(data)
			}
			line = data[:advance]
		}
		return advance, line, err
	})
	var pending strings.Builder
	flush := func() error {
		defer pending.Reset()
		if text := squeeze(pending.String()); text != "" {
			return emit(Paragraph{URL: url, Text: text})
		}
		return nil
	}
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		title, text, titled := strings.Cut(line, "\t")
		titled = titled && len(title) <= maxTitle
		if !titled {
			pending.WriteString(line + " ")
		}
		if titled || line == "" || pending.Len() > maxParagraph {
			if err := flush(); err != nil {
				return err
			}
		}
		if titled {
			if err := emit(Paragraph{title, url, text}); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return flush()
}
