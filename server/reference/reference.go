// Package reference reads and writes reference models: what each analyzer learned from labelled streams,
// and how far the verdict trusts each.
package reference

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/server/verdict"
)

// A model file is a zip archive of a manifest and one part for each analyzer.
const (
	format       = 1
	manifestName = "model.json"
	partPrefix   = "parts/"
	maxBytes     = 1 << 30
)

//go:embed builtin.model
var builtinFile []byte

// Model is a reference model. It never changes, and is safe for concurrent use.
type Model struct {
	manifest manifest
	parts    map[string]part
}

// Training says what a model learned from.
type Training struct {
	Streams  int      `json:"streams"`
	Networks []string `json:"networks,omitempty"`
	// Analyzers holds the version of each analyzer that took part.
	Analyzers map[string]string `json:"analyzers,omitempty"`
}

type manifest struct {
	Format   int            `json:"format"`
	Training Training       `json:"training"`
	Judge    *verdict.Judge `json:"judge"`
}

type part struct {
	key  string
	data []byte
}

// New makes a model of the parts, which are by analyzer.
func New(parts map[string][]byte, judge *verdict.Judge, training Training) *Model {
	m := &Model{manifest{format, training, judge}, map[string]part{}}
	for name, data := range parts {
		if len(data) > 0 {
			sum := sha256.Sum256(data)
			m.parts[name] = part{"reference-" + hex.EncodeToString(sum[:12]), data}
		}
	}
	return m
}

var embedded = sync.OnceValue(func() *Model {
	m, err := Decode(builtinFile)
	if err != nil {
		panic("the embedded reference model is damaged: " + err.Error())
	}
	return m
})

// Builtin is the model inside this program.
func Builtin() *Model { return embedded() }

// Load reads a file that [Model.Save] wrote.
func Load(path string) (*Model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read model: %w", err)
	}
	m, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable model (`sensegraph train` makes one): %w", path, err)
	}
	return m, nil
}

// Part is what an analyzer learned, and a blob key that changes with it. Both are empty if it has no part.
func (m *Model) Part(analyzer string) (blobKey string, data []byte) {
	p := m.parts[analyzer]
	return p.key, p.data
}

// Judge gives verdicts with this model's calibration.
func (m *Model) Judge() *verdict.Judge { return m.manifest.Judge }

// Training says what the model learned from.
func (m *Model) Training() Training { return m.manifest.Training }

// Decode reads the bytes of a model file.
func Decode(data []byte) (*Model, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var head manifest
	parts := map[string][]byte{}
	room := uint64(maxBytes)
	for _, f := range archive.File {
		if f.UncompressedSize64 > room {
			return nil, fmt.Errorf("it unpacks to more than %d MiB", maxBytes>>20)
		}
		room -= f.UncompressedSize64
		content, err := unpack(f)
		if name, ok := strings.CutPrefix(f.Name, partPrefix); ok {
			parts[name] = content
		} else if err == nil && f.Name == manifestName {
			err = json.Unmarshal(content, &head)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if head.Judge == nil {
		return nil, errors.New("it has no " + manifestName)
	}
	if head.Format != format {
		return nil, fmt.Errorf("it has format %d, and this version reads format %d", head.Format, format)
	}
	for name, t := range head.Judge.Trust {
		if t.Floor <= 0 || t.Weight < 0 || t.Kin < 0 || t.Yield < 0 {
			return nil, fmt.Errorf("its trust in %s is out of range", name)
		}
	}
	return New(parts, head.Judge, head.Training), nil
}

func unpack(f *zip.File) ([]byte, error) {
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// Save replaces the file at path in one step. The same model always gives the same bytes.
func (m *Model) Save(path string) error {
	tmp, err := os.CreateTemp(filepath.Dir(path), ".model-*")
	if err != nil {
		return fmt.Errorf("write model %s: %w", path, err)
	}
	defer os.Remove(tmp.Name())
	err = errors.Join(m.encode(tmp), tmp.Chmod(0o644), tmp.Sync(), tmp.Close())
	if err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write model %s: %w", path, err)
	}
	return nil
}

func (m *Model) encode(w io.Writer) error {
	head, err := json.MarshalIndent(m.manifest, "", " ")
	if err != nil {
		return err
	}
	files := map[string][]byte{manifestName: head}
	for name, p := range m.parts {
		files[partPrefix+name] = p.data
	}
	archive := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f, err := archive.Create(name)
		if err != nil {
			return err
		}
		if _, err := f.Write(files[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}
