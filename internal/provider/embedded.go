package provider

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io/fs"
	"sort"
	"strings"
	"sync"
)

// packed is a zip archive of sorted lines, one for each type. Each file is named for its first type,
// so that a run inflates only the few files that hold the types it meets. A line is
//
//	TYPE PATH=FLAGS PATH=FLAGS …
//
// with these flags: r replaces, u changes in place, ! sensitive, s set, c computed, +NAME adds NAME.
// A path inside a block has no flag for an effect that the block has.
//
//go:embed table.zip
var packed string

var archive = sync.OnceValue(func() *zip.Reader { return must(zip.NewReader(strings.NewReader(packed), int64(len(packed)))) })

// decoded maps the name of a type to its attributes, which are nil if the table lacks it.
var decoded sync.Map

func embedded(name string) attributes {
	known, ok := decoded.Load(name)
	if !ok {
		known, _ = decoded.LoadOrStore(name, decode(name))
	}
	return known.(attributes)
}

func decode(name string) attributes {
	pages := archive().File
	after := sort.Search(len(pages), func(i int) bool { return pages[i].Name > name })
	if after == 0 {
		return nil
	}
	for line := range strings.Lines(string(must(fs.ReadFile(archive(), pages[after-1].Name)))) {
		if first, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); first == name {
			return decodeLine(strings.Clone(rest))
		}
	}
	return nil
}

func decodeLine(words string) attributes {
	known := attributes{}
	for word := range strings.FieldsSeq(words) {
		path, flags, _ := strings.Cut(word, "=")
		flags, adds, _ := strings.Cut(flags, "+")
		attribute := Attribute{Sensitive: strings.Contains(flags, "!"), Set: strings.Contains(flags, "s"), Computed: strings.Contains(flags, "c"), Adds: adds}
		switch {
		case strings.Contains(flags, "r"):
			attribute.Effect = Replaces
		case strings.Contains(flags, "u"):
			attribute.Effect = InPlace
		}
		known.put(path, attribute)
	}
	return known
}

// must is for reading the embedded archive, which fails only in a broken build.
func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("the embedded provider table is damaged: %v", err))
	}
	return v
}
