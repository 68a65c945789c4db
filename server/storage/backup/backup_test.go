package backup

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

var ctx = context.Background()

func engine(t testing.TB) storage.Engine {
	e := pebbledb.Memory()
	t.Cleanup(func() { e.Close() })
	return e
}

// filled is a store with keys of any bytes and values of many sizes, and its backup.
func filled(t testing.TB, records int) (storage.Engine, []byte) {
	e, random := engine(t), rand.NewChaCha8([32]byte{1})
	var batch storage.Batch
	for i := range records {
		key, value := make([]byte, 1+i%9), make([]byte, i*i%20_000)
		_, _ = random.Read(key)
		_, _ = random.Read(value)
		batch.Put(storage.Table(fmt.Sprint("table", i%4)), string(key), value)
	}
	var file bytes.Buffer
	if err := e.Commit(ctx, &batch); err != nil || Write(ctx, &file, e) != nil {
		t.Fatal("cannot make a backup", err)
	}
	return e, file.Bytes()
}

func contents(t testing.TB, e storage.Engine) map[string]string {
	all := map[string]string{}
	tables, err := listTables(ctx, e)
	for _, table := range tables {
		err = e.Scan(ctx, table, "", "", func(key string, value []byte) bool {
			all[string(table)+"/"+key] = string(value)
			return true
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestARestoredStoreIsTheSameAndAFullOneIsRefused(t *testing.T) {
	from, file := filled(t, 1000)
	to := engine(t)
	if _, err := Restore(ctx, bytes.NewReader(file), to); err != nil || !maps.Equal(contents(t, to), contents(t, from)) {
		t.Fatalf("the restored store differs: %v", err)
	}
	if _, err := Restore(ctx, bytes.NewReader(file), to); err == nil || !maps.Equal(contents(t, to), contents(t, from)) {
		t.Errorf("restoring into a full store: %v", err)
	}
}

func TestADamagedBackupRestoresNothing(t *testing.T) {
	_, file := filled(t, 1000)
	flipped := bytes.Clone(file)
	flipped[len(file)*3/4] ^= 1
	for name, damaged := range map[string][]byte{"cut": file[:len(file)*3/4], "no checksum": file[:len(file)-2], "flipped": flipped, "other": []byte("time,value\n")} {
		to := engine(t)
		if _, err := Restore(ctx, bytes.NewReader(damaged), to); err == nil || len(contents(t, to)) > 0 {
			t.Errorf("%s: %v, and %d records", name, err, len(contents(t, to)))
		}
	}
}

func TestAKilledRestoreIsNoticedAndCanBeRunAgain(t *testing.T) {
	from, file := filled(t, 20)
	to := engine(t)
	var half storage.Batch
	half.Put(restoring, "now", []byte{1})
	half.Put("other", "left", []byte("over"))
	if err := to.Commit(ctx, &half); err != nil {
		t.Fatal(err)
	}
	if err := CheckWhole(ctx, to); err == nil || !strings.Contains(err.Error(), "run it again") {
		t.Errorf("a half-restored store: %v", err)
	}
	if _, err := Restore(ctx, bytes.NewReader(file), to); err != nil || CheckWhole(ctx, to) != nil || !maps.Equal(contents(t, to), contents(t, from)) {
		t.Errorf("the second restore: %v", err)
	}
}
