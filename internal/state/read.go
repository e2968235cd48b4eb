package state

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfmod/tfmod/internal/finding"
)

const (
	utf8BOM   = "\xef\xbb\xbf"
	zipHeader = "PK\x03\x04" // A saved plan.
)

// ReadFile reads the state in a file or a named pipe.
func ReadFile(path string) (*State, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, about(path, missing("the file does not exist"))
	case err != nil:
		return nil, about(path, err)
	case info.IsDir():
		return nil, about(path, errors.New("it is a folder"))
	case info.Mode()&fs.ModeDevice != 0:
		return nil, about(path, device())
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, about(path, err)
	}
	defer file.Close() //nolint:errcheck // Only read from.
	return Read(path, file)
}

// Read reads a version 4 state or the output of show -json, in UTF-8 or UTF-16. Errors carry the name.
func Read(name string, r io.Reader) (*State, error) {
	size := sizeOf(r)
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(len(zipHeader))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, about(name, err)
	}
	in := &stream{source: buffered}
	if order, is := utf16Order(head); is {
		in.source = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(buffered)
		size /= 2
	}
	if size > maxSize {
		return nil, about(name, tooLarge())
	}
	chunk := firstChunk
	if size > 0 {
		chunk = int(size) + 1 // So that the first read already meets the end.
	}
	if err := in.fill(chunk); err != nil {
		return nil, about(name, err)
	}
	return readDocument(name, in)
}

// Parse is Read for text in memory. The state refers to src, which must not change afterwards.
func Parse(name string, src []byte) (*State, error) {
	if _, is := utf16Order(src); is {
		return Read(name, bytes.NewReader(src))
	}
	if len(src) > maxSize {
		return nil, about(name, tooLarge())
	}
	return readDocument(name, &stream{text: src})
}

// sizeOf is how many bytes r will give, or 0 if it cannot tell.
func sizeOf(r io.Reader) int64 {
	switch r := r.(type) {
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	case interface{ Len() int }:
		return int64(r.Len())
	}
	return 0
}

// utf16Order recognises UTF-16 by its byte order mark, or by the zero half of the first character.
func utf16Order(head []byte) (order unicode.Endianness, is bool) {
	switch {
	case len(head) < 2:
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0:
		return unicode.LittleEndian, true
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}

// about makes any error a reason that names the file.
func about(name string, err error) *finding.Reason {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	reason, ok := errors.AsType[*finding.Reason](err)
	if !ok {
		reason = unreadable(err)
	}
	reason.At.File = name
	return reason
}
