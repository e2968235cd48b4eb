package edit

import (
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	for name, c := range map[string]struct {
		splices    []Splice
		want, fail string
	}{
		"none":                           {want: "abcdef"},
		"any order":                      {splices: []Splice{{4, 6, "Z"}, {0, 1, "XX"}, {2, 3, ""}}, want: "XXbdZ"},
		"neighbours":                     {splices: []Splice{{1, 2, "2"}, {0, 1, "1"}}, want: "12cdef"},
		"insertions keep their order":    {splices: []Splice{{6, 6, "z"}, {6, 6, "a"}, {6, 6, "m"}}, want: "abcdefzam"},
		"insertions round a replacement": {splices: []Splice{{3, 3, ")"}, {1, 3, "X"}, {1, 1, "("}}, want: "a(X)def"},
		"overlap":                        {splices: []Splice{{0, 3, ""}, {2, 4, ""}}, fail: "overlap"},
		"same range twice":               {splices: []Splice{{1, 2, "x"}, {1, 2, "x"}}, fail: "overlap"},
		"insertion inside a replacement": {splices: []Splice{{0, 3, ""}, {1, 1, "x"}}, fail: "overlap"},
		"past the end":                   {splices: []Splice{{5, 7, ""}}, fail: "outside"},
		"negative":                       {splices: []Splice{{-1, 0, ""}}, fail: "outside"},
		"backwards":                      {splices: []Splice{{3, 2, ""}}, fail: "outside"},
	} {
		t.Run(name, func(t *testing.T) {
			src := []byte("abcdef")
			got, err := Apply(src, c.splices)
			if string(got) != c.want || (err != nil) != (c.fail != "") || err != nil && !strings.Contains(err.Error(), c.fail) {
				t.Errorf("got %q, %v; want %q, %q", got, err, c.want, c.fail)
			}
			if string(src) != "abcdef" {
				t.Errorf("the source became %q", src)
			}
		})
	}
}

// Nil would delete the file.
func TestApplyGivesAnEmptyFileNotNil(t *testing.T) {
	if got, err := Apply([]byte("a"), []Splice{{0, 1, ""}}); got == nil || err != nil {
		t.Errorf("got %#v, %v", got, err)
	}
}
