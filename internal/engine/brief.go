package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// Nothing tells beforehand which engine calls a terragrunt will make: dependencies, hooks and extra_arguments
// add their own. So it gets this program as its engine. This file briefs that stand-in, and hears its answers.

const (
	// standInVariable names the folder with the brief, and makes this program the stand-in.
	standInVariable = "TFMOD_STAND_IN"
	// checkedVariable has the fingerprint of the call that a stand-in has passed on, and checkedWorkspace its folder and workspace.
	checkedWorkspace = "TFMOD_STAND_IN_WORKSPACE"
	checkedVariable  = "TFMOD_STAND_IN_CHECKED"
	briefFile        = "brief"
	sealedFile       = "state"
	refusalFile      = "refusal"
	openedPrefix     = "opened-"
)

var engineNames = []string{"tofu", "terraform"}

// Units is what is known of a repository's units. Once all are added, it is safe for concurrent use.
type Units struct {
	folders []UnitFolder

	mu      sync.Mutex
	records []record
}

// UnitFolder is a unit as the disk shows it.
type UnitFolder struct {
	Dir, Name      string
	Binary         string // Its terraform_binary, or "".
	HasRemoteState bool
	Source         string // The folder that terragrunt copies, if it is local.
	DataDir        string // Within a working folder.
	Selected       string // By `terragrunt workspace select`, or "".
	// WorkingDirs are those in which the user's terragrunt has run an engine, the last one first.
	WorkingDirs []string
	// NamesKubeVariable says that its files name a KUBE_ variable or compute env_vars, and so may set one.
	NamesKubeVariable bool
	// SetsWorkspace says that its files assign TF_WORKSPACE, so that its init may have opened another than the default.
	SetsWorkspace bool
	// NextDir is the one of them in which the user's next plan runs, or "". Add sets it.
	NextDir string
}

// records has what the user's own init has left in each working folder.
func (u UnitFolder) records() (records []record) {
	for _, dir := range u.WorkingDirs {
		at := Installation{Dir: dir, DataDir: paths.Resolve(dir, u.DataDir)}
		records = append(records, record{Unit: u.Name, Pointer: ReadPointer(at.DataDir), Installation: at, Selected: u.Selected, KubeVariables: u.NamesKubeVariable, SetsWorkspace: u.SetsWorkspace})
	}
	return records
}

// Add takes a unit, with what the user's own init has recorded for it.
func (u *Units) Add(unit UnitFolder) {
	// A cache that was copied along with another unit has that one's name.
	if last := unit.WorkingDirs[0]; strings.Contains(last, CacheName(unit.Dir)) {
		unit.NextDir = last
	}
	u.folders = append(u.folders, unit)
	for _, r := range unit.records() {
		u.add(r)
	}
}

// Dirs lists their folders. There are none outside a unit, where u is nil.
func (u *Units) Dirs() (dirs []string) {
	if u != nil {
		for _, unit := range u.folders {
			dirs = append(dirs, unit.Dir)
		}
	}
	return dirs
}

func (u *Units) add(r record) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if r.Pointer.Type != "" && (InitMayCreate(r.Pointer.Type) || r.Selected != "") { // Nothing else needs evidence.
		u.records = append(u.records, r)
	}
}

// brief is what the stand-in knows of the call of terragrunt that it serves.
type brief struct {
	Dir, DownloadDir, Scratch string
	Binary                    string // Chosen by the user for all units, or "".
	Workspace                 string
	// Exported is the user's own TF_WORKSPACE, and Given the one that terragrunt gets.
	Exported, Given   string
	Reattach          string // The user's own reattachVariable.
	PlanEnviron       []string
	RemoteState       map[string]string
	Deployed          []string
	ExpectsWorkspaces bool
	Units             []UnitFolder
	Records           []record
}

func (w Workdir) brief(env map[string]string) brief {
	w.Units.mu.Lock()
	defer w.Units.mu.Unlock()
	b := brief{
		Dir: w.Dir, DownloadDir: paths.Resolve(w.Dir, w.DownloadDir), Scratch: w.Scratch, Binary: w.Binary, Workspace: w.Workspace, Deployed: w.Deployed, ExpectsWorkspaces: w.ExpectsWorkspaces,
		PlanEnviron: w.PlanEnviron, RemoteState: w.RemoteState, Reattach: env[reattachVariable], Exported: w.getenv("TF_WORKSPACE"), Given: env["TF_WORKSPACE"], Units: slices.Clone(w.Units.folders), Records: slices.Clone(w.Units.records),
	}
	if w.Copied != nil {
		b.Deployed = nil // A copy may compute the name of another state.
		for i, unit := range b.Units {
			b.Units[i].Dir = w.Copied(unit.Dir)
		}
	}
	return b
}

// withStandIn adds the stand-in to env, and runs do. A refusal outranks its result: terragrunt may have gone on with mock outputs.
func (w Workdir) withStandIn(ctx context.Context, env map[string]string, do func() error) error {
	return InScratch(func(dir string) error {
		self, err := os.Executable()
		text, _ := json.Marshal(w.brief(env)) // It holds nothing that could fail.
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, briefFile), text, 0o600)); err != nil {
			return FileError(dir, err)
		}
		if w.State != nil { // Only the stand-in can tell whether it may lie there in the clear.
			if err := os.WriteFile(filepath.Join(dir, sealedFile), sealer().Seal(nil, nil, w.State, nil), 0o600); err != nil {
				return FileError(dir, err)
			}
		}
		if err := w.markInitialised(); err != nil {
			return FileError(w.DownloadDir, err)
		}
		// Terragrunt is slow to pass a signal on. A stand-in ends when its brief is gone.
		defer context.AfterFunc(ctx, func() { _ = os.Remove(filepath.Join(dir, briefFile)) })()
		env[standInVariable], env["TG_TF_PATH"] = dir, self
		for _, name := range append([]string{terragruntName}, engineNames...) { // For hooks, which call them by name.
			if os.Symlink(self, filepath.Join(dir, name)) == nil && !strings.HasPrefix(env["PATH"], dir) {
				env["PATH"] = dir + string(filepath.ListSeparator) + env["PATH"]
			}
		}
		env[reattachVariable] = uncheckedFlag
		err = do()
		answers, _ := os.ReadDir(dir) // Without them, err says enough.
		for _, answer := range answers {
			var opened record
			if strings.HasPrefix(answer.Name(), openedPrefix) && readJSON(filepath.Join(dir, answer.Name()), &opened) == nil {
				w.Units.add(opened)
			}
		}
		if refusal := new(finding.Reason); ctx.Err() == nil && readJSON(filepath.Join(dir, refusalFile), refusal) == nil {
			return refusal
		}
		return err
	})
}

func readJSON[T brief | record | Installation | initialised | finding.Reason](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
