package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
)

const (
	journalName    = ".tfmod-journal"
	stagedPrefix   = ".tfmod-staged-" // Terraform does not load a name that starts with a dot.
	journalVersion = 1
	maxJournalSize = 64 << 20
)

// journal lists all that one write may touch. It is written once, before anything else:
// how far the write came is read from the files.
type journal struct {
	Version int      `json:"version"`
	ID      string   `json:"id"`
	Guarded []string `json:"guarded"`           // The folders that get a marker.
	Created []string `json:"created,omitempty"` // New folders, parents first.
	Files   []entry  `json:"files"`
}

type entry struct {
	Path string `json:"path"`
	Old  digest `json:"old,omitempty"`
	New  digest `json:"new,omitempty"`
}

// side is the tree before the write, or after it.
type side string

const (
	oldSide side = "old"
	newSide side = "new"
)

func (s side) opposite() side {
	if s == oldSide {
		return newSide
	}
	return oldSide
}

func (e entry) on(s side) digest {
	if s == oldSide {
		return e.Old
	}
	return e.New
}

// staged names a copy of file i. It lies beside the file, since a rename cannot cross file systems.
func (j *journal) staged(i int, s side) string {
	return path.Join(path.Dir(j.Files[i].Path), fmt.Sprintf("%s%s-%d.%s", stagedPrefix, j.ID, i, s))
}

// errNotStarted is a journal that is cut off. Nothing else is written until it is complete.
var errNotStarted = errors.New("the journal is incomplete")

func (t *tree) readJournal(file io.Reader) (*journal, error) {
	var text json.RawMessage
	var head struct{ Version int }
	j := new(journal)
	limited := &io.LimitedReader{R: file, N: maxJournalSize}
	err := json.NewDecoder(limited).Decode(&text)
	why := ""
	switch {
	case limited.N == 0:
		why = "it is too large"
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errNotStarted
	case err == nil && json.Unmarshal(text, &head) == nil && head.Version > journalVersion:
		return nil, refuse(finding.CodeInvalidJournal, t.abs(journalName), "a newer tfmod was interrupted while it wrote here", "run `tfmod recover` with that release")
	case err != nil || json.Unmarshal(text, j) != nil || j.Version != journalVersion:
		why = "it is not in the format that tfmod writes"
	default:
		why = t.journalObjection(j)
	}
	if why != "" {
		return nil, badJournal(t.abs(journalName), why)
	}
	return j, nil
}

var (
	validID     = regexp.MustCompile(`^[0-9A-Za-z]{16,64}$`)
	validDigest = regexp.MustCompile(`^([0-9a-f]{64})?$`)
)

// journalObjection says why a journal is none that Write could have made, or "".
func (t *tree) journalObjection(j *journal) string {
	if !validID.MatchString(j.ID) || len(j.Files) == 0 {
		return "it lacks an id or files"
	}
	guarded, listed := map[string]bool{}, map[string]bool{}
	for _, folder := range j.Guarded {
		guarded[folder] = true
	}
	names := slices.Clone(j.Guarded)
	for _, e := range j.Files {
		if e.Old == e.New || !validDigest.MatchString(string(e.Old)) || !validDigest.MatchString(string(e.New)) ||
			listed[e.Path] || isReserved(e.Path) || !guarded[path.Dir(e.Path)] {
			return "its list of files is malformed"
		}
		listed[e.Path] = true
		names = append(names, e.Path)
	}
	for _, name := range append(names, j.Created...) {
		if why := t.objection(name); why != "" {
			return fmt.Sprintf("it lists %q, and %s", name, why)
		}
	}
	return ""
}

// isReserved reports whether a name is one of those that a write itself uses.
func isReserved(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == journalName || base == MarkerName || strings.HasPrefix(base, stagedPrefix)
}
