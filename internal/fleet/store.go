package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/transform"
)

// The layout of the output folder.
const (
	clonesFolder    = "clones"
	reportsFolder   = "repos"
	patchFile       = "changes.patch"
	descriptionFile = "pull-request.md"
	recordFile      = ".outcome.json"
)

// record is what later runs need to know of a repository.
type record struct {
	Version int `json:"version"`
	// Outcome is that of the run Run, when the files had the given Fingerprint.
	Run         string            `json:"run,omitempty"`
	Fingerprint string            `json:"fingerprint,omitempty"`
	Outcome     report.Repository `json:"outcome"`
	// Written is the outcome of the last run that changed the repository.
	Written *report.Repository `json:"written,omitempty"`
}

// store is one repository's folder in the output folder.
type store struct {
	record
	target  target
	dir     string
	version string
}

func newStore(settings Settings, t target) *store {
	s := &store{target: t, dir: filepath.Join(settings.Out, reportsFolder, t.Name), version: settings.Version}
	s.record = readRecord[record](filepath.Join(s.dir, recordFile))
	if s.Version != recordVersion || s.Outcome.Source != t.source() {
		s.record = record{Version: recordVersion}
	}
	return s
}

func (s *store) newRun(result *transform.Result) report.Run {
	return report.Run{Command: "migrate", Version: s.version, Result: result}
}

func (s *store) outcome(d *report.Document) report.Repository {
	outcome := d.Outcome()
	outcome.Name, outcome.Source, outcome.Dir = s.target.Name, s.target.source(), s.target.Dir
	return outcome
}

func (s *store) document(run report.Run) *report.Document {
	return run.Document(cmp.Or(run.Result.Top, s.target.Dir))
}

// saveReports replaces the patch and the reports.
func (s *store) saveReports(d *report.Document) error {
	formats := map[string]report.Format{"report.txt": report.Text, "report.json": report.JSON}
	if d.Diff != "" {
		formats[descriptionFile] = report.Markdown
		if err := writeFile(filepath.Join(s.dir, patchFile), []byte(d.Diff)); err != nil {
			return err
		}
	} else if err := s.dropChanges(); err != nil {
		return err
	}
	for name, format := range formats {
		var content bytes.Buffer
		if err := d.Print(&content, format, report.Layout{Verbose: true}); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(s.dir, name), content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// dropChanges removes the patch of an earlier run, unless it was written: then it cannot be made again.
func (s *store) dropChanges() error {
	if s.Written != nil {
		return nil
	}
	for _, name := range []string{patchFile, descriptionFile} {
		if err := os.Remove(filepath.Join(s.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unwritable(filepath.Join(s.dir, name), err)
		}
	}
	return nil
}

func (s *store) saveRecord() error { return writeRecord(filepath.Join(s.dir, recordFile), s.record) }

// saveFailure leaves a record that no run resumes from, so that the next one tries again.
func (s *store) saveFailure(reason *finding.Reason) report.Repository {
	d := s.document(s.newRun(&transform.Result{Errors: []*finding.Reason{reason}}))
	s.Run, s.Outcome = "", s.outcome(d)
	if err := cmp.Or(s.saveReports(d), s.saveRecord()); err != nil && reason.Code != finding.CodeUnwritable {
		s.Outcome.Errors = append(s.Outcome.Errors, report.Paths(s.dir).Reason(finding.AsReason(err)))
		s.Outcome.Summary.Errors++
	}
	return s.Outcome
}
