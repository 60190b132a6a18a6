//go:build !(arm64 && ((darwin && !ios) || (linux && likemacos)))

package native

import (
	"errors"
	"os"
)

// CatchesFaults reports whether the process survives machine code's access to memory that is not mapped.
const CatchesFaults = true

// anchor is only for code that polls.
type anchor struct{}

var codePool pool

// placeCode returns executable pages that hold text.
func placeCode(text []byte) ([]byte, error) {
	pages, err := codePool.take(len(text), false)
	if err != nil {
		return nil, err
	}
	if err = protect(pages, writable); err == nil {
		copy(pages, text)
		err = makeExecutable(pages)
	}
	if err != nil {
		freeCode(pages)
		return nil, err
	}
	return pages, nil
}

func freeCode(pages []byte) { codePool.give(pages) }

func makeExecutable(pages []byte) error {
	err := protect(pages, executable)
	if errors.Is(err, os.ErrPermission) {
		return ErrNoCode
	}
	return err
}

// Refused reports whether Load would fail with ErrNoCode.
func Refused() bool {
	page, err := reserve(pageSize())
	if err != nil {
		return false
	}
	defer unmap(page)
	return protect(page, writable) == nil && errors.Is(makeExecutable(page), ErrNoCode)
}
