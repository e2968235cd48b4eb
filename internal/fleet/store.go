package fleet

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/report"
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
	Basis   basis              `json:"basis,omitzero"`
}

// basis is what the written changes were made from, and their texts, which cannot be made again.
type basis struct {
	Command string `json:"command"`
	// Refs has the commits of the branch that they started from and of its upstream. Nil, like nil Revisions, is not known.
	Refs        map[string]string `json:"refs"`
	Revisions   revisions         `json:"revisions"`
	Patch       string            `json:"patch"`
	Description string            `json:"description"`
}

// store is one repository's folder in the output folder.
type store struct {
	record
	target  target
	dir     string
	version string
	command string
}

func newStore(settings Settings, t target) *store {
	s := &store{target: t, dir: filepath.Join(settings.Out, reportsFolder, t.Name), version: settings.Version, command: settings.Command}
	s.record = readRecord[record](filepath.Join(s.dir, recordFile))
	if s.Version != recordVersion || s.Outcome.Source != t.source() {
		s.record = record{Version: recordVersion}
	}
	if s.Written != nil && s.Basis.Command == "" {
		// An older record has no basis: only migrate wrote then, and the texts are beside it unless the user removed them.
		patch, _ := os.ReadFile(filepath.Join(s.dir, patchFile))
		description, _ := os.ReadFile(filepath.Join(s.dir, descriptionFile))
		s.Basis = basis{Command: report.CommandMigrate, Patch: string(patch), Description: string(description)}
	}
	return s
}

func (s *store) outcome(d document) report.Repository {
	outcome := d.Outcome()
	outcome.Name, outcome.Source, outcome.Dir = s.target.Name, s.target.source(), s.target.Dir
	return outcome
}

// ownCommit is the commit that an earlier run made on a branch, or "".
func (s *store) ownCommit(branch string) string {
	if s.Written == nil || s.Written.Branch != branch {
		return ""
	}
	return s.Written.Commit
}

// extend makes the outcome and the texts of a further commit cover the whole branch.
func (s *store) extend(outcome *report.Repository, made *basis) {
	earlier := s.Written.Summary
	outcome.Summary.Migrated += earlier.Migrated
	outcome.Summary.Moves += earlier.Moves
	outcome.Summary.Destroys = max(outcome.Summary.Destroys, earlier.Destroys)
	outcome.Replaces = s.Written.Replaces
	made.Refs, made.Patch, made.Description = s.Basis.Refs, s.Basis.Patch+made.Patch, report.JoinDescriptions(s.Basis.Description, made.Description)
	for root, then := range s.Basis.Revisions {
		if made.Revisions[root] == nil {
			made.Revisions[root] = then
		}
	}
}

// saveUnwritten records a run that does not change the repository.
func (s *store) saveUnwritten(d document, diff string, onBranch bool) error {
	reportsWrite := s.Outcome.Written
	s.Outcome = s.outcome(d)
	if diff != "" {
		description, err := render(d, report.Markdown)
		return cmp.Or(err, s.saveReports(d), s.saveChanges(diff, description))
	}
	outcome, carried := s.withEarlier(s.Outcome, onBranch)
	if !carried {
		return cmp.Or(s.saveReports(d), s.saveChanges("", ""))
	}
	s.Outcome = outcome
	if reportsWrite && outcome.Summary.Errors == 0 {
		return s.saveChanges(s.Basis.Patch, s.Basis.Description) // The report of the write says more than one of nothing.
	}
	return cmp.Or(s.saveReports(d), s.saveChanges(s.Basis.Patch, s.Basis.Description))
}

func render(d document, format report.Format) (string, error) {
	var content strings.Builder
	err := d.Print(&content, format, report.Layout{Verbose: true})
	return content.String(), err
}

func (s *store) saveReports(d document) error {
	for name, format := range map[string]report.Format{"report.txt": report.Text, "report.json": report.JSON} {
		content, err := render(d, format)
		if err == nil {
			err = writeFile(filepath.Join(s.dir, name), []byte(content))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// saveChanges replaces the patch and its description. With no patch, it removes both.
func (s *store) saveChanges(patch, description string) error {
	for name, content := range map[string]string{patchFile: patch, descriptionFile: description} {
		path := filepath.Join(s.dir, name)
		if patch != "" {
			if err := writeFile(path, []byte(content)); err != nil {
				return err
			}
		} else if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unwritable(path, err)
		}
	}
	return nil
}

func (s *store) saveRecord() error { return writeRecord(filepath.Join(s.dir, recordFile), s.record) }

// saveFailure leaves a record that no run resumes from, so that the next one tries again.
func (s *store) saveFailure(reason *finding.Reason) report.Repository {
	d := s.unchanged([]*finding.Reason{reason}).document(false, "")
	s.Run, s.Outcome = "", s.outcome(d)
	if err := cmp.Or(s.saveReports(d), s.saveChanges("", ""), s.saveRecord()); err != nil && reason.Code != finding.CodeUnwritable {
		s.Outcome.Errors = append(s.Outcome.Errors, report.Paths(s.dir).Reason(finding.AsReason(err)))
		s.Outcome.Summary.Errors++
	}
	return s.Outcome
}
