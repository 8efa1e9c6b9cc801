package pybind

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"graphmover/gocore/store"
	"graphmover/gocore/work"
)

// A model's file holds one array of JSON text, and float32 arrays. Paths are
// arrays of bytes, since they need not be valid UTF-8, and names are one to a line.
const headerName = "graphmover"

// Save writes a model's file.
func Save(job int64, workers int, path int64, header, names string, arrays int64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (blob, error) {
		contents := []store.Array{{Name: headerName, Values: []byte(header)}}
		for k, name := range strings.Split(names, "\n") {
			contents = append(contents, store.Array{Name: name, Values: view[float32](view[int64](arrays)[k])})
		}
		return nil, store.WriteNPZ(ctx, string(view[byte](path)), contents)
	})
}

// LoadHeader returns the text in a model's file.
func LoadHeader(path int64) (header string, err error) {
	_, err = guard(func() error {
		text, err := store.ReadNPZ[uint8](string(view[byte](path)), headerName)
		header = strings.ToValidUTF8(string(text), "?")
		return err
	})
	return header, err
}

// Load fills arrays from a model's file.
func Load(job int64, workers int, path int64, names string, arrays int64) bool {
	return start(job, workers, func(ctx context.Context, _ work.Pool) (blob, error) {
		for k, name := range strings.Split(names, "\n") {
			array := view[float32](view[int64](arrays)[k])
			if len(array) == 0 { // As the adjacency of keys with one node is.
				continue
			}
			values, err := store.ReadNPZ[float32](string(view[byte](path)), name)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if copy(array, values); len(values) != len(array) {
				return nil, fmt.Errorf("its array %q has %d values, not %d", name, len(values), len(array))
			}
		}
		return nil, nil
	})
}
