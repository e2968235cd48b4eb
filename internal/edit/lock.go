package edit

import (
	"os"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

const (
	lockPatience = time.Minute
	lockInterval = 10 * time.Millisecond
)

// lock opens the journal file and waits until no other run holds it. The system releases the lock
// when its holder dies, which is what tells an interrupted write from one that is under way.
// Opened for reading only, the lock is shared. The caller closes the file.
func (t *tree) lock(flag int) (*os.File, error) {
	for start := time.Now(); time.Since(start) < lockPatience; time.Sleep(lockInterval) {
		file, err := t.openRegular(journalName, flag)
		if err != nil {
			return nil, err
		}
		locked, err := tryLock(file, flag != os.O_RDONLY)
		if locked && t.isJournal(file) {
			return file, nil
		}
		_ = file.Close()
		if err != nil {
			return nil, err
		}
	}
	return nil, refuse(finding.CodeWriteInProgress, t.abs(journalName), "another tfmod is writing here", "wait until it ends and run tfmod again")
}

// isJournal is false for a file that the last holder deleted after this run had opened it.
func (t *tree) isJournal(file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := t.root.Lstat(journalName)
	return err == nil && os.SameFile(opened, named)
}
