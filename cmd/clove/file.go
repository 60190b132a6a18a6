package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// outputFile is the new contents of a file, in pieces.
type outputFile struct {
	path   string
	pieces [][]byte
}

// writeFiles replaces files without ever leaving half of one: all are written beside their
// places first, and renamed only if that succeeds and ctx has not ended.
func writeFiles(ctx context.Context, files ...outputFile) error {
	var renames [][2]string
	defer func() {
		for _, rename := range renames {
			_ = os.Remove(rename[0]) // gone already if all went well
		}
	}()
	for _, file := range files {
		target, old, err := destination(file.path)
		if err != nil {
			return err
		}
		temporary, flags := filepath.Join(filepath.Dir(target), ".clove-"+rand.Text()), os.O_CREATE|os.O_EXCL
		if old != nil && !old.Mode().IsRegular() { // a pipe or a device cannot be replaced
			temporary, flags, old = target, 0, nil
		} else {
			renames = append(renames, [2]string{temporary, target})
		}
		if err := writePieces(temporary, flags, old, file.pieces); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.path, withoutPath(err))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, rename := range renames {
		if err := os.Rename(rename[0], rename[1]); err != nil {
			return err
		}
	}
	return nil
}

func writePieces(path string, flags int, old fs.FileInfo, pieces [][]byte) (err error) {
	f, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := f.Close(); err == nil {
			err = closeErr
		}
	}()
	if old != nil {
		if err := f.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	for _, piece := range pieces {
		if _, err := f.Write(piece); err != nil {
			return err
		}
	}
	if flags&os.O_CREATE == 0 {
		return nil
	}
	return f.Sync()
}

// destination returns the file that path leads to, and what is there now or nil. It refuses a
// place that is plainly not to be written.
func destination(path string) (target string, old fs.FileInfo, err error) {
	old, err = os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if link, err := os.Readlink(path); err == nil { // to a file that is yet to be
			if !filepath.IsAbs(link) {
				link = filepath.Join(filepath.Dir(path), link)
			}
			return destination(link)
		}
		target, err = filepath.EvalSymlinks(filepath.Dir(path))
		target = filepath.Join(target, filepath.Base(path))
	case err != nil:
	case old.IsDir():
		err = errors.New("it is a folder")
	case old.Mode().Perm()&0o222 == 0:
		err = errors.New("it is read-only")
	case old.Mode().IsRegular():
		target, err = filepath.EvalSymlinks(path)
	default:
		target = path
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	target, err = filepath.Abs(target)
	return target, old, err
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
