package reference

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/server/verdict"
)

func small() *Model {
	judge := &verdict.Judge{Trust: map[string]verdict.Trust{"a": {Weight: 1, Floor: 0.1}}, Taught: []string{"wind_speed"}}
	return New(map[string][]byte{"a": []byte("one"), "b": []byte("two"), "c": nil}, judge, Training{Streams: 2})
}

func TestASavedModelLoadsTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m")
	if err := small().Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(path)
	if err != nil || !reflect.DeepEqual(loaded, small()) {
		t.Fatalf("got %+v, %v", loaded, err)
	}
	a, _ := loaded.Part("a")
	b, _ := loaded.Part("b")
	if c, _ := loaded.Part("c"); a == b || c != "" {
		t.Errorf("keys are %q, %q and %q", a, b, c)
	}
}

func TestAnotherFileIsRefusedByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.csv")
	if err := os.WriteFile(path, []byte("file,column,property\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "labels.csv is not a usable model") {
		t.Errorf("got %v", err)
	}
}

// A new version of an analyzer may change what its part means, so the model must then be trained again.
func TestTheBuiltinModelIsCurrentAndSmall(t *testing.T) {
	for _, p := range builtin.Plugins() {
		key, _ := Builtin().Part(p.Name)
		if trained := Builtin().Training().Analyzers[p.Name]; key != "" && trained != p.Version {
			t.Errorf("%s is version %s, and the model was trained with %q", p.Name, p.Version, trained)
		}
	}
	if key, _ := Builtin().Part("signature"); key == "" {
		t.Error("it has no part for signature")
	}
	if len(builtinFile) > 5<<20 {
		t.Errorf("it takes %d bytes", len(builtinFile))
	}
}

func FuzzDecode(f *testing.F) {
	var file bytes.Buffer
	if err := small().encode(&file); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Decode(data); err == nil && m.Judge() == nil {
			t.Error("a model has no judge")
		}
	})
}
