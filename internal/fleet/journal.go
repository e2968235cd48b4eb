package fleet

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/gofrs/flock"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
)

// recordVersion is that of the files from which a run resumes. Any other makes it start afresh.
const recordVersion = 1

// journal is a run's hold on the output folder. Its file exists from the start of a run to its
// end, so one that is found belongs to a run that was interrupted.
type journal struct {
	id      string
	resumed bool

	out, suffix string
	lock        *flock.Flock
}

type journalRecord struct {
	Version  int      `json:"version"`
	ID       string   `json:"id"`
	Settings Settings `json:"settings"`
}

func openJournal(settings Settings, suffix string) (*journal, error) {
	j := &journal{id: rand.Text(), out: settings.Out, suffix: suffix}
	if !paths.Exists(j.out) {
		// It may lie in a repository, which it must not make dirty.
		if err := writeFile(filepath.Join(j.out, ".gitignore"), []byte("*\n")); err != nil {
			return nil, err
		}
	}
	j.lock = flock.New(filepath.Join(j.out, ".lock"+suffix))
	if held, err := j.lock.TryLock(); err != nil {
		return nil, unwritable(j.out, err)
	} else if !held {
		return nil, &finding.Reason{Code: finding.CodeBusy, Cause: "another run is using this folder", Remedy: "wait for it, or choose another --out", At: finding.Location{File: j.out}}
	}
	if earlier := readRecord[journalRecord](j.path()); earlier.Version == recordVersion && reflect.DeepEqual(earlier.Settings, settings) {
		j.id, j.resumed = earlier.ID, true
	}
	if err := writeRecord(j.path(), journalRecord{recordVersion, j.id, settings}); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *journal) path() string { return filepath.Join(j.out, ".run"+j.suffix+".json") }

func (j *journal) finish(summary *report.Fleet) error {
	for extension, format := range map[string]report.Format{".json": report.JSON, ".md": report.Markdown} {
		var content bytes.Buffer
		if err := summary.Print(&content, format, report.Layout{}); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(j.out, "summary"+j.suffix+extension), content.Bytes()); err != nil {
			return err
		}
	}
	if summary.Pending > 0 {
		return nil
	}
	return unwritable(j.path(), os.Remove(j.path()))
}

func (j *journal) close() { _ = j.lock.Unlock() } // The lock ends with the process anyway.

// readRecord returns the zero value for a file that is missing or damaged, which only costs the work it would have saved.
func readRecord[T any](path string) T {
	var record, none T
	if content, err := os.ReadFile(path); err != nil || json.Unmarshal(content, &record) != nil {
		return none
	}
	return record
}

func writeRecord[T any](path string, record T) error {
	content, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return writeFile(path, append(content, '\n'))
}

// writeFile never leaves half a file under the final name: half a patch could still apply.
func writeFile(path string, content []byte) error {
	staged := filepath.Join(filepath.Dir(path), ".staged-"+rand.Text())
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(staged, content, 0o666)
	}
	if err == nil {
		err = os.Rename(staged, path)
	}
	if err != nil {
		_ = os.Remove(staged)
	}
	return unwritable(path, err)
}

func unwritable(path string, err error) error {
	if err == nil {
		return nil
	}
	return &finding.Reason{Code: finding.CodeUnwritable, Cause: fmt.Sprintf("cannot write it: %v", err), Remedy: "check the space and permissions of --out", At: finding.Location{File: path}}
}
