package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"graphmover/gocore/store"
)

func Example() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "arrays.npz")
	fmt.Println(store.WriteNPZ(context.Background(), path, []store.Array{{Name: "x", Values: []float32{1, 2}}}))
	fmt.Println(store.ReadNPZ[float32](path, "x"))
	// Output:
	// <nil>
	// [1 2] <nil>
}

func TestAFailedWriteLeavesTheOldFileAndASuccessfulOneItsMode(t *testing.T) {
	folder := t.TempDir()
	path, arrays := filepath.Join(folder, "arrays.npz"), []store.Array{{Name: "x", Values: []float32{1}}}
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	err := store.WriteNPZ(cancelled, path, arrays)
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(folder); err == nil || string(content) != "old" || len(files) != 1 {
		t.Errorf("error %v left %q among %v", err, content, files)
	}

	err = store.WriteNPZ(t.Context(), path, arrays)
	values, _ := store.ReadNPZ[float32](path, "x")
	if info, _ := os.Stat(path); err != nil || info.Mode() != 0o600 || !slices.Equal(values, []float32{1}) {
		t.Errorf("error %v left %v with mode %v", err, values, info.Mode())
	}
}
