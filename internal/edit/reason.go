package edit

import (
	"errors"
	"io/fs"
	"os"

	"github.com/tfmod/tfmod/internal/finding"
)

const (
	runAgain = "run `tfmod recover`, which finishes or undoes it"
	byHand   = "restore the configuration from version control, then delete " + journalName + ", every " + MarkerName + " and every " + stagedPrefix + "* file"
)

func refuse(code, path, cause, remedy string) *finding.Reason {
	return &finding.Reason{Code: code, Cause: cause, Remedy: remedy, At: finding.Location{File: path}}
}

func changed(path string) error {
	return refuse(finding.CodeFileChanged, path, "the file has changed since tfmod read it", "run tfmod again")
}

func readOnly(path string) error {
	return refuse(finding.CodeReadOnly, path, "the file is read-only", "make it writable and run tfmod again")
}

func outside(top, path string) error {
	return refuse(finding.CodeUnsafePath, path, "the path is outside "+top, "run tfmod in a folder that holds every file it has to change")
}

func unsafePath(path, why string) error {
	return refuse(finding.CodeUnsafePath, path, "tfmod does not write to this path, since "+why, "move or rename the file and run tfmod again")
}

func badJournal(path, why string) error {
	return refuse(finding.CodeInvalidJournal, path, "the journal of an interrupted write is not usable: "+why, byHand)
}

// failed words an error of the file system, and passes on nil and what is a reason already.
func failed(path string, err error) error {
	if _, ok := errors.AsType[*finding.Reason](err); ok || err == nil {
		return err
	}
	// These name a staged file, which the user does not know.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return refuse(finding.CodeWriteFailed, path, "cannot write: "+err.Error(), "check free space and permissions, and run tfmod again")
}

// unfinished reports a failure after which the journal had to stay.
func unfinished(top string, err error) error {
	cause := err.Error()
	if reason, ok := errors.AsType[*finding.Reason](err); ok {
		top, cause = reason.At.File, reason.Cause
	}
	return refuse(finding.CodeInterruptedWrite, top, "the write was interrupted: "+cause, "mend that, then "+runAgain)
}
