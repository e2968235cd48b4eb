package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// The stand-in starts before main, so that it also serves a program that imports tfmod.
func init() {
	switch dir := os.Getenv(standInVariable); {
	case dir == "":
	case filepath.Base(os.Args[0]) == terragruntName:
		os.Exit(nestedTerragruntMain(dir))
	default:
		os.Exit(standInMain(dir))
	}
}

// standIn is one call of an engine by terragrunt or a hook. It treats the folder as any root.
type standIn struct {
	brief
	answers string // The folder of the brief.
	line    commandLine
	byHook  bool // Or by another program that calls an engine by name.
	checked bool // By the stand-in that has started this one.
	// unit is the one that the call is for. It is zero for the temporary folder in which terragrunt reads a dependency.
	unit, own UnitFolder
	w         Workdir
	heard     bytes.Buffer // What the engine has said, and terragrunt has heard.
}

func standInMain(dir string) int {
	s := &standIn{answers: dir, line: parseCommandLine(os.Args[1:])}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	go func() {
		for paths.Exists(filepath.Join(dir, briefFile)) {
			time.Sleep(killDelay / 8)
		}
		stop()
	}()
	var output []byte
	err := s.prepare()
	if err == nil {
		output, err = s.serve(ctx)
	}
	if err == nil {
		_, err = os.Stdout.Write(output)
	}
	if err == nil {
		return 0
	}
	reason := finding.AsReason(err)
	if reason.Code != finding.CodeEngine && ctx.Err() == nil {
		answer(filepath.Join(dir, refusalFile), s.reword(ctx, *reason))
	}
	if reason.Code != finding.CodeEngine || s.heard.Len() == 0 {
		fmt.Fprintln(os.Stderr, reason.Cause)
	}
	return 1
}

func (s *standIn) prepare() error {
	for _, dir := range s.line.values("chdir") {
		if err := os.Chdir(dir); err != nil {
			return paths.Unreadable(dir, err)
		}
	}
	dir, err := paths.WorkingDir()
	if err != nil {
		return err
	}
	// The engine may be a wrapper, which hands the checked call on by name. One that it changes or adds is checked again.
	s.checked = os.Getenv(checkedVariable) == fingerprint(os.Args[1:], dir, os.Getenv("TF_DATA_DIR"))
	if err := readJSON(filepath.Join(s.answers, briefFile), &s.brief); err != nil {
		return FileError(s.answers, err)
	}
	if os.Getenv(reattachVariable) == uncheckedFlag {
		_ = os.Setenv(reattachVariable, s.Reattach) // The name is valid.
	}
	environ := os.Environ()
	dropFromPath(s.answers)
	if _ = os.Unsetenv(standInVariable); s.checked || s.line.command() == "" {
		environ = os.Environ()
	} else { // A cloud block refuses that name.
		environ = slices.DeleteFunc(environ, func(entry string) bool { return entry == "TF_WORKSPACE="+DefaultWorkspace })
	}
	s.w = Workdir{Dir: dir, Workspace: os.Getenv("TF_WORKSPACE"), Environ: environ, inUnit: true, Timeout: installTimeout, Scratch: cmp.Or(s.Scratch, s.DownloadDir), Variables: s.line.only("var", "var-file"), log: io.MultiWriter(os.Stderr, &s.heard)}
	for _, unit := range s.Units {
		if unit.Dir == s.Dir {
			s.own = unit
		}
		if unit.Dir == s.w.Dir || paths.Within(filepath.Join(s.DownloadDir, CacheName(unit.Dir)), s.w.Dir) {
			s.unit = unit
		}
	}
	called := filepath.Base(os.Args[0])
	s.byHook = slices.Contains(engineNames, called) || os.Getenv("TG_CTX_HOOK_NAME") != ""
	if s.w.Binary, err = s.findEngine(called); err != nil {
		return err
	}
	return s.applyBrief()
}

// dropFromPath lets this process find the real programs.
func dropFromPath(dir string) {
	_ = os.Setenv("PATH", strings.Replace(os.Getenv("PATH"), dir+string(filepath.ListSeparator), "", 1))
}

func (s *standIn) findEngine(called string) (string, error) {
	switch chosen := cmp.Or(s.Binary, s.unit.Binary, s.own.Binary); {
	case slices.Contains(engineNames, called):
		return Find(called)
	case chosen == "":
		return Find(engineNames...)
	case filepath.Base(chosen) != chosen && !filepath.IsAbs(chosen):
		return Find(filepath.Join(s.Dir, chosen))
	default:
		return Find(chosen)
	}
}

// applyBrief takes what is known of the call's unit.
func (s *standIn) applyBrief() (err error) {
	// What the user says of the unit holds for terragrunt's own calls. A hook may mean another root.
	forUnit := s.isOwn() && !s.byHook && len(s.line.only("chdir")) == 0
	if forUnit {
		s.w.Workspace, s.w.Deployed, s.w.Environ = s.Workspace, s.Deployed, slices.Concat(s.w.Environ, s.PlanEnviron)
		s.w.ExpectsWorkspaces = s.ExpectsWorkspaces
	} else if s.isOwn() && !s.checked {
		s.w.Environ = slices.Concat(s.PlanEnviron, s.w.Environ)
	}
	if dataDir := s.w.getenv("TF_DATA_DIR"); dataDir != "" && !s.byHook && s.unit.Dir != "" { // The unit has set it.
		s.unit.DataDir, s.unit.Selected = dataDir, SelectedWorkspace(paths.Resolve(s.unit.WorkingDirs[0], dataDir))
		s.Records = append(s.Records, s.unit.records()...)
	}
	s.Records = slices.DeleteFunc(s.Records, func(r record) bool { return !r.speaksFor(s.unit.Name) })
	sealed := filepath.Join(s.answers, sealedFile)
	if s.checked || s.line.command() == "" || !paths.Exists(sealed) || !forUnit && !paths.Exists(filepath.Join(s.w.Dir, overrideFile)) {
		return nil
	}
	s.w.Workspace = s.Workspace
	if s.w.State, err = unseal(sealed); err != nil {
		return FileError(sealed, err)
	}
	return nil
}

// CacheName is what terragrunt calls a unit's folder in its cache.
func CacheName(dir string) string {
	hash := sha1.Sum([]byte(dir))
	return base64.RawURLEncoding.EncodeToString(hash[:])
}

func fingerprint(args []string, dir, dataDir string) string {
	return CacheName(fmt.Sprintf("%q %q %q", args, dir, dataDir))
}

func (s *standIn) isOwn() bool { return s.unit.Dir == s.Dir }

// reword names a unit in place of the temporary folder.
func (s *standIn) reword(ctx context.Context, reason finding.Reason) finding.Reason {
	file := paths.Relative(s.w.Dir, reason.At.File)
	reason.At = finding.Location{File: s.Dir}
	if s.unit.Dir != "" && paths.Exists(filepath.Join(s.unit.Dir, file)) {
		reason.At.File = filepath.Join(s.unit.Dir, file)
	}
	reason.Remedy = strings.Replace(reason.Remedy, "`"+s.w.Name()+" init`", "`terragrunt init`", 1)
	if cause, refused := strings.CutPrefix(reason.Cause, nothingRead); refused && s.byHook {
		reason.Cause = nothingRead + "a hook of the unit runs the engine, and " + cause
	} else if refused && !s.isOwn() {
		reason.Cause = fmt.Sprintf(nothingRead+"terragrunt asks for the outputs of the dependency %s, where %s", s.dependencyName(ctx), cause)
		if file == "." {
			reason.At.File, reason.Remedy = s.Dir, "deploy that dependency; if it is deployed, run `terragrunt init` there, or select its workspace with TF_WORKSPACE"
		}
	}
	return reason
}

func (s *standIn) dependencyName(ctx context.Context) string {
	block, err := s.w.readBackendBlock(ctx)
	if s.unit.Name != "" || err != nil {
		return s.unit.Name
	}
	settings := block.settings
	return fmt.Sprintf("whose state is called %q", cmp.Or(settings["prefix"].text, settings["key"].text, settings["secret_suffix"].text, settings["schema_name"].text, block.kind))
}

// answer leaves a file for the program that wrote the brief. The first of a name counts.
func answer[T record | initialised | finding.Reason](path string, value T) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = errors.Join(json.NewEncoder(file).Encode(value), file.Close()) // Then the call fails without its cause, or is refused later.
	}
}
