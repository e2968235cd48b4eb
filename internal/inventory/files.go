package inventory

import (
	"fmt"
	"hash/maphash"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

var seed = maphash.MakeSeed()

// Files remembers what was read, in order to tell whether it still holds. It is safe for concurrent use.
type Files struct {
	mu   sync.Mutex
	seen map[string]sighting
}

// sighting is the digest of what was seen at a path, with the way to look again.
type sighting struct {
	digest uint64
	look   func(path string) uint64
}

// The first sighting counts: a result may rest on it.
func (f *Files) record(path string, s sighting) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen == nil {
		f.seen = map[string]sighting{}
	}
	if _, known := f.seen[path]; !known {
		f.seen[path] = s
	}
}

// Read is config.ReadFile, and remembers the content.
func (f *Files) Read(path string) ([]byte, error) {
	src, err := config.ReadFile(path)
	if err == nil {
		f.record(path, sighting{maphash.Bytes(seed, src), contentDigest})
	}
	return src, err
}

// Stamp remembers the size and time of a file that is about to be read, and may be too large to read twice.
func (f *Files) Stamp(path string) { f.record(path, sighting{stampDigest(path), stampDigest}) }

// Listed remembers which of a folder's entries an engine loads unasked, so that a new one is noticed.
func (f *Files) Listed(dir string, entries []os.DirEntry) {
	f.record(dir, sighting{namesDigest(entries), folderDigest})
}

// Unchanged names the first path that is not as it was.
func (f *Files) Unchanged() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(f.seen)) {
		if s := f.seen[path]; s.look(path) != s.digest {
			return &finding.Reason{
				Code: finding.CodeFileChanged, Cause: "it changed while tfmod was at work, so the result may not fit it and nothing is written",
				Remedy: "run the command again", At: finding.Location{File: path},
			}
		}
	}
	return nil
}

func contentDigest(path string) uint64 {
	src, err := config.ReadFile(path)
	if err != nil {
		return 0
	}
	return maphash.Bytes(seed, src)
}

// stampDigest is zero for a pipe, which has no content to compare.
func stampDigest(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return maphash.String(seed, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
}

func folderDigest(dir string) uint64 {
	entries, _ := os.ReadDir(dir) // A folder that is gone has no names.
	return namesDigest(entries)
}

func namesDigest(entries []os.DirEntry) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, entry := range entries {
		if name := entry.Name(); config.IsConfigFile(name) || config.IsAutomaticVarFile(name) {
			_, _ = hash.WriteString(name + "/") // It never fails.
		}
	}
	return hash.Sum64()
}
