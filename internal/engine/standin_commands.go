package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// serve runs the commands that can be kept from writing, and only with the flags that are known to be harmless.
func (s *standIn) serve(ctx context.Context) ([]byte, error) {
	words, command := s.line.words, s.line.command()
	if given, passedOn := strings.CutPrefix(os.Getenv(checkedWorkspace), CacheName(s.w.Dir)); passedOn && command != "" && given != os.Getenv("TF_WORKSPACE") {
		return nil, s.w.wrapperInterferes()
	}
	if s.w.behindWrapper = s.checked; s.checked {
		if len(s.line.only("help")) > 0 { // It is checkInitArguments that asks.
			s.w.logLevel = os.Getenv("TF_LOG")
		}
		return s.w.run(ctx, installTimeout, s.arguments()...)
	}
	s.w.DataDir = s.dataDir(command == "init" || command == "get" || s.w.State != nil)
	if slices.Contains([]string{"get", "validate", "providers mirror", "providers lock"}, command) {
		if err := s.w.checkConstVariables(ctx); err != nil {
			return nil, err
		}
	}
	switch command {
	case "", "version", "get", "validate", "workspace show", "providers mirror": // None opens a state.
		return s.w.run(ctx, installTimeout, s.arguments()...)
	case "providers lock":
		lock := func() error { _, err := s.w.run(ctx, installTimeout, s.arguments()...); return err }
		if paths.Within(s.w.Scratch, s.w.Dir) {
			return nil, lock()
		}
		return nil, KeepLockFiles([]string{s.w.Dir}, lock)
	case "fmt":
		return s.w.run(ctx, installTimeout, slices.Concat(words[:1], s.line.only("check", "diff", "list", "recursive"), []string{"-write=false"}, words[1:])...)
	case "init":
		if s.unit.Dir == "" { // Terragrunt would copy a new lock file to a dependency in another repository.
			return nil, s.w.SavingLock(func() error { return s.init(ctx) })
		}
		return nil, s.init(ctx)
	case "workspace list":
		return s.listWorkspaces(ctx)
	case "plan":
		return s.open(ctx, slices.Concat(words[:1], s.line.only("var", "var-file", "out", "parallelism", "refresh")))
	case "state pull", "state list", "state show":
		return s.open(ctx, slices.Concat(words[:2], s.line.only("var", "var-file", "state"), words[2:]))
	case "output", "show":
		s.followMark()
		return s.open(ctx, slices.Concat(words[:1], s.line.only("var", "var-file", "state", "json", "raw", "no-color"), words[1:]))
	}
	return nil, &finding.Reason{
		Code: finding.CodeWouldWrite, At: finding.Location{File: s.Dir},
		Cause:  fmt.Sprintf("a hook or command of the unit runs `%s %s`, which may write", s.w.Name(), command),
		Remedy: "keep it to the commands that need it, such as apply; a workspace can be selected by TF_WORKSPACE in extra_arguments",
	}
}

// arguments are those of the call, which has changed its folder already.
func (s *standIn) arguments() []string {
	return slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-chdir=") })
}

// dataDir is the one that terragrunt expects. If that is the user's own, a command that would change it gets another.
func (s *standIn) dataDir(changes bool) string {
	expected := paths.Resolve(s.w.Dir, cmp.Or(s.w.getenv("TF_DATA_DIR"), ".terraform"))
	private := filepath.Join(s.DownloadDir, "data-"+CacheName(s.w.Dir))
	if !paths.Within(s.DownloadDir, expected) && (changes || paths.IsDir(private)) {
		return private
	}
	return expected
}

// readBlock also applies what the block says of the call.
func (s *standIn) readBlock(ctx context.Context, backendConfig ...string) (backendBlock, error) {
	block, err := s.w.readBackendBlock(ctx, backendConfig...)
	if err == nil {
		s.w.EarlyVariables, s.w.Workspace = block.earlyVariables, cmp.Or(block.cloudWorkspace(), s.w.Workspace)
	}
	if name := block.cloudWorkspace(); name != "" { // A dependency has inherited that of the unit.
		s.w.Environ = slices.Concat(s.w.Environ, []string{"TF_WORKSPACE=" + name})
	}
	return block, err
}

func (s *standIn) init(ctx context.Context) error {
	options := InitOptions{BackendConfig: s.line.values("backend-config"), flags: s.line.only(installFlags...)}
	options.NoBackend = slices.Contains(slices.Concat(s.line.values("backend"), s.line.values("cloud")), "false")
	block, err := s.readBlock(ctx, s.w.backendConfig(options)...)
	if err != nil {
		return err
	}
	if options.NoBackend || s.w.State != nil {
		return s.w.Init(ctx, options)
	}
	reconfigures := len(s.line.only("reconfigure")) > 0
	// A plain init keeps the recorded settings, which the block may lack.
	if earlier := s.dataDir(false); s.byHook && !reconfigures && len(block.backendConfig) == 0 && ReadPointer(earlier).Type == block.kind {
		if earlier != s.w.DataDir { // It is the user's own, and stays as it is.
			return nil
		}
		return s.w.Get(ctx)
	}
	if s.unit.NextDir != "" && !s.byHook && block.kind != "local" && !reconfigures {
		if name := ReadPointer(paths.Resolve(s.unit.NextDir, s.unit.DataDir)).namesOtherState(block); name != "" {
			return s.outdatedInit(name)
		}
	}
	// With a pointer from an earlier call, init might migrate. A mark would outrank the new one.
	for _, name := range []string{StateFile, originalFile} {
		if err := os.Remove(filepath.Join(s.w.DataDir, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return FileError(s.w.DataDir, err)
		}
	}
	s.dropCopiedStates(block)
	s.noteInit()
	if !InitMayCreate(block.kind) {
		return s.w.Init(ctx, options)
	}
	if err := s.w.Init(ctx, InitOptions{NoBackend: true, flags: options.flags}); err != nil {
		return err
	}
	if earlier, adopted := s.w.adopt(ctx, s.Records, block); adopted {
		return s.markAdopted(earlier)
	}
	return s.w.Init(ctx, options)
}

func (s *standIn) outdatedInit(setting string) error {
	return s.w.wouldWrite(fmt.Sprintf("the unit's cache is initialised with another %s than its files give, so it is not known which state is meant", setting),
		"run `terragrunt init -reconfigure`; if you give that further settings, put them in the unit, or "+exportState)
}

// checkUsersInit applies where terragrunt has found the user's own data folder, and so has run no init.
func (s *standIn) checkUsersInit(pointer Pointer) error {
	if !s.isOwn() || s.byHook || pointer.Type == "local" || paths.Within(s.DownloadDir, s.w.DataDir) {
		return nil
	}
	for _, name := range stateSettings {
		if text, set := s.RemoteState[name]; set && text != pointer.Text(name) {
			return s.outdatedInit(name)
		}
	}
	return nil
}

func (s *standIn) listWorkspaces(ctx context.Context) (output []byte, err error) {
	block, err := s.readBlock(ctx)
	if err != nil {
		return nil, err
	}
	s.copyLocalStates(block)
	names, err := s.w.Workspaces(ctx)
	for _, name := range names {
		output = fmt.Appendf(output, "  %s\n", name)
	}
	if s.isOwn() && !s.byHook {
		output = fmt.Appendf(nil, "%s%s%[1]s", listMarker, output)
	}
	return output, err
}

// linkPlan gives the plan the names that the unit's extra_arguments wanted too, since its hooks may read it.
func (s *standIn) linkPlan(file string) {
	for _, name := range s.line.values("out") {
		if link := paths.Resolve(s.w.Dir, name); paths.Within(s.w.Scratch, link) && link != file {
			_ = os.Remove(link)     // It is the earlier plan.
			_ = os.Link(file, link) // Such a hook says what it misses.
		}
	}
}

// openCopy runs a command on the copy of the state.
func (s *standIn) openCopy(ctx context.Context, args []string) ([]byte, error) {
	if !s.w.isOnCopy() { // Terragrunt has gone by the user's data folder.
		if err := s.w.Init(ctx, InitOptions{}); err != nil {
			return nil, err
		}
	}
	if args[0] != "plan" {
		return s.w.run(ctx, installTimeout, args...)
	}
	output, err := s.w.plan(ctx, args[1:])
	names := s.line.values("out")
	if err != nil || s.byHook || len(names) == 0 {
		return output, err
	}
	// A call of its own would get no mock outputs that are allowed for a plan alone.
	file := paths.Resolve(s.w.Dir, names[len(names)-1])
	s.linkPlan(file)
	output, err = s.w.show(ctx, file)
	return append([]byte(planMarker), output...), err
}

// open runs a command that opens the state.
func (s *standIn) open(ctx context.Context, args []string) ([]byte, error) {
	block, err := s.readBlock(ctx)
	if err != nil {
		return nil, err
	}
	if s.w.State != nil {
		return s.openCopy(ctx, args)
	}
	s.copyLocalStates(block)
	w, pointer, forOutputs := s.w, ReadPointer(s.w.DataDir), args[0] == "output"
	if err := s.checkUsersInit(pointer); err != nil {
		return nil, err
	}
	known := knownOf(s.Records, pointer)
	if known.Dir == "" || forOutputs { // The user may speak of another state than these settings lead to.
		w.Deployed = nil
	}
	selected := cmp.Or(s.unit.Selected, known.Selected, DefaultWorkspace)
	w.Workspace, w.Deployed, w.selected = w.workspace(), slices.Concat(w.Deployed, known.Deployed), cmp.Or(s.Exported, selected)
	w.hasSwitched = known.Selected != "" || known.SetsWorkspace && !s.isOwn()
	if w.lacksKubeVariables = known.KubeVariables && !s.isOwn(); w.lacksKubeVariables && pointer.Type == "kubernetes" {
		w.Deployed = nil // That was read with them.
	}
	switch {
	case s.Exported != "" || os.Getenv("TF_WORKSPACE") != s.Given || block.cloudWorkspace() != "": // It is not tfmod's choice.
	case s.byHook && !paths.Within(s.DownloadDir, w.Dir):
		w.Workspace, w.selected = cmp.Or(SelectedWorkspace(w.DataDir), DefaultWorkspace), ""
	case forOutputs && !s.isOwn():
		w.Workspace = s.workspaceOfDependency(ctx, w, block, selected)
	}
	if file := s.localStates(block)[w.Workspace]; forOutputs && !s.byHook && file != "" && len(s.line.only("state")) == 0 {
		w.Workspace, args = DefaultWorkspace, slices.Insert(args, 1, "-state="+file)
	}
	if args[0] == "plan" {
		return w.plan(ctx, args[1:])
	}
	output, err := w.open(ctx, func(w Workdir) ([]byte, error) {
		if s.line.command() == "state pull" {
			return w.runPull(ctx, installTimeout, args)
		}
		return w.run(ctx, installTimeout, args...)
	})
	if err != nil && forOutputs && finding.AsReason(err).Code == finding.CodeNoState {
		return []byte("{}\n"), nil // As the engine would answer, had it created the state.
	}
	if err == nil {
		answer(filepath.Join(s.answers, openedPrefix+strconv.Itoa(os.Getpid())), record{Unit: s.unit.Name, Pointer: pointer, Deployed: []string{w.Workspace}, KubeVariables: s.unit.NamesKubeVariable})
	}
	return output, err
}
