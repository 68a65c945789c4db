package rows

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/sensegraph/sensegraph/server/input/stamp"
)

const (
	// maxWorkbook and maxUnpacked bound a workbook's bytes. Its archive is held in memory, its large sheets on disk.
	maxWorkbook = 128 << 20
	maxUnpacked = 4 << 30
	// styledRows is how many rows are looked at to see which columns are formatted as times.
	styledRows = 100
)

// Sheets calls visit with each worksheet of an xlsx file as comma-separated text, one line for each row.
// Numbers keep all their digits, and cells that are formatted as dates or times become ISO 8601.
func Sheets(r io.Reader, visit func(name string, text io.Reader) error) error {
	limited := &io.LimitedReader{R: r, N: maxWorkbook}
	book, err := excelize.OpenReader(limited, excelize.Options{UnzipSizeLimit: maxUnpacked})
	if limited.N == 0 {
		err = fmt.Errorf("it is larger than %d MiB: save it as CSV", maxWorkbook>>20)
	}
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return fmt.Errorf("the workbook cannot be opened: %w", err)
	}
	for _, name := range book.GetSheetList() {
		text, pipe := io.Pipe()
		done := make(chan struct{})
		go func() {
			defer close(done)
			pipe.CloseWithError(writeSheet(book, name, pipe))
		}()
		err := visit(name, text)
		text.Close()
		if <-done; err != nil {
			return err
		}
	}
	return nil
}

func writeSheet(book *excelize.File, name string, w io.Writer) (err error) {
	defer func() { // this goroutine has no caller to catch what a damaged sheet does to the library
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the sheet is damaged: %v", cause)
		}
	}()
	var shown [][]string
	err = eachRow(book, name, false, func(cells []string) bool {
		shown = append(shown, cells)
		return len(shown) < styledRows
	})
	if err != nil {
		return err
	}
	dayZero := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil && *properties.Date1904 {
		dayZero = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	out, row, times := csv.NewWriter(w), 0, map[int]bool{}
	err = eachRow(book, name, true, func(cells []string) bool {
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(strings.ReplaceAll(cell, "\r", ""), "\n", " ")
			if row >= len(shown) && !times[i] {
				continue
			}
			days, err := strconv.ParseFloat(cell, 64)
			if err == nil && row < len(shown) && i < len(shown[row]) {
				times[i] = showsTime(shown[row][i])
			}
			if err == nil && times[i] && days >= 0 && days < 100000 {
				cells[i] = isoTime(days, dayZero)
			}
		}
		row++
		return out.Write(cells) == nil
	})
	if out.Flush(); err != nil {
		return err
	}
	return out.Error()
}

func eachRow(book *excelize.File, sheet string, raw bool, visit func(cells []string) bool) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if cells, err := rows.Columns(excelize.Options{RawCellValue: raw}); err != nil || !visit(cells) {
			return err
		}
	}
	return rows.Error()
}

func showsTime(text string) bool {
	return strings.Contains(text, ":") || new(stamp.Stamp).Parse([]byte(text))
}

func isoTime(days float64, dayZero time.Time) string {
	whole, fraction := math.Modf(days)
	at := dayZero.AddDate(0, 0, int(whole)).Add(time.Duration(stamp.Days(fraction, nil)))
	switch {
	case days == 1:
		return "24:00:00"
	case whole == 0:
		return at.Format("15:04:05.999")
	}
	return at.Format("2006-01-02 15:04:05.999")
}
