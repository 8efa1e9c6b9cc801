// Package store reads and writes NumPy's archives of arrays.
package store

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npz"

	"graphmover/gocore/work"
)

// An Array is a named slice of numbers.
type Array struct {
	Name   string
	Values any
}

// WriteNPZ writes an .npz file atomically: path holds either what it did before, or all of the arrays.
func WriteNPZ(ctx context.Context, path string, arrays []Array) error {
	return replace(path, func(w io.Writer) error {
		archive := npz.NewWriter(w)
		for _, array := range arrays {
			if err := errors.Join(ctx.Err(), archive.Write(array.Name+".npy", array.Values)); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func replace(path string, write func(io.Writer) error) error {
	partial := filepath.Join(filepath.Dir(path), "."+rand.Text()+".part")
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(partial)
	if old, err := os.Stat(path); err == nil { // A private file stays private.
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// ReadNPZ returns a one-dimensional array of an .npz file. It never unpickles.
func ReadNPZ[T uint8 | float32](path, name string) ([]T, error) {
	archive, err := zip.OpenReader(path)
	if _, system := errors.AsType[*fs.PathError](err); system {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("it is not a whole .npz archive: %v", err)
	}
	defer archive.Close()
	info, err := fs.Stat(archive, name+".npy")
	if err != nil {
		return nil, fmt.Errorf("it has no array %q", name)
	}
	if err := work.CheckMemory(3*float64(uint64(info.Size())), "reading "+name); err != nil {
		return nil, err
	}
	// Reading the member to its end is what verifies its checksum.
	content, err := fs.ReadFile(archive, name+".npy")
	if err != nil {
		return nil, fmt.Errorf("its array %q is damaged: %v", name, err)
	}
	var values []T
	if work.Recover(func() (err error) { values, err = decode[T](content); return err }) != nil {
		return nil, fmt.Errorf("its array %q is not a whole array of %T", name, T(0))
	}
	return values, nil
}

// decode checks the sizes itself, because npyio allocates whatever a header claims and ignores a missing end.
func decode[T uint8 | float32](content []byte) (values []T, err error) {
	if version := content[6]; version > 1 && int(binary.LittleEndian.Uint32(content[8:])) > len(content) {
		return nil, io.ErrUnexpectedEOF
	}
	data := bytes.NewReader(content)
	reader, err := npy.NewReader(data)
	if err != nil {
		return nil, err
	}
	if shape := reader.Header.Descr.Shape; len(shape) != 1 || shape[0] != data.Len()/binary.Size(T(0)) {
		return nil, io.ErrUnexpectedEOF
	}
	err = reader.Read(&values)
	return values, err
}
