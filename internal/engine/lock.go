package engine

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Init adds this platform's checksums to the lock file, and the engines refuse the installed providers without them.
// The user's lock file must stay as it is, so init's version is kept in the data folder, and lent to each command.

const lockFile = ".terraform.lock.hcl"

// savedLock is named for the user's lock file, so that it lapses when that changes.
func savedLock(dataDir string, original []byte) string {
	return filepath.Join(dataDir, fmt.Sprintf("tfmod-%.8x%s", sha256.Sum256(original), lockFile))
}

func (w Workdir) readLock() []byte {
	text, _ := os.ReadFile(filepath.Join(w.Dir, lockFile)) // A root need not have one.
	return text
}

// SavingLock runs an init, and leaves the root's lock file as it is.
func (w Workdir) SavingLock(init func() error) error {
	original := w.readLock()
	return KeepLockFiles([]string{w.Dir}, func() error {
		err := init()
		if updated := w.readLock(); err == nil && !bytes.Equal(updated, original) {
			if err := os.WriteFile(savedLock(w.DataDir, original), updated, 0o600); err != nil {
				return FileError(w.DataDir, err)
			}
		}
		return err
	})
}

// lendLock puts the lock file that is saved in a data folder into the root. The caller restores the original.
func (w Workdir) lendLock(dataDir string) error {
	saved, err := os.ReadFile(savedLock(dataDir, w.readLock()))
	if err != nil {
		return nil // The root's own will do.
	}
	path := filepath.Join(w.Dir, lockFile)
	_ = os.Remove(path) // It may be a link to a file that other roots share.
	if err := os.WriteFile(path, saved, 0o644); err != nil {
		return FileError(path, err)
	}
	return nil
}
