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
	if s.checked {
		return s.w.run(ctx, installTimeout, s.arguments()...)
	}
	s.w.DataDir = s.dataDir(command == "init" || command == "get")
	switch command {
	case "", "version", "get", "fmt", "validate", "workspace show", "providers lock", "providers mirror": // None reaches a backend.
		return s.w.run(ctx, installTimeout, s.arguments()...)
	case "init":
		return nil, s.init(ctx)
	case "workspace list":
		return s.listWorkspaces(ctx)
	case "plan":
		return s.open(ctx, slices.Concat(words[:1], s.line.only("var", "var-file", "out", "state", "parallelism", "refresh")))
	case "state pull", "state list", "state show":
		return s.open(ctx, slices.Concat(words[:2], s.w.Variables, words[2:]))
	case "output", "show":
		return s.open(ctx, slices.Concat(words[:1], s.line.only("var", "var-file", "json", "raw", "no-color"), words[1:]))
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
	expected := paths.Resolve(s.w.Dir, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
	private := filepath.Join(s.DownloadDir, "data-"+cacheName(s.w.Dir))
	if !paths.Within(s.DownloadDir, expected) && (changes || paths.IsDir(private)) {
		return private
	}
	return expected
}

// readBlock also applies what the block says of the call.
func (s *standIn) readBlock() (backendBlock, error) {
	block, err := readBackendBlock(s.w.Dir)
	if err == nil {
		s.w.EarlyVariables, s.w.Workspace = block.earlyVariables, cmp.Or(block.cloudWorkspace(), s.w.Workspace)
	}
	return block, err
}

func (s *standIn) init(ctx context.Context) error {
	block, err := s.readBlock()
	if err != nil {
		return err
	}
	// With a pointer from an earlier call, init might migrate.
	if err := os.Remove(filepath.Join(s.w.DataDir, StateFile)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return FileError(s.w.DataDir, err)
	}
	options := InitOptions{BackendConfig: s.line.values("backend-config"), flags: s.line.only(installFlags...)}
	if !InitMayCreate(block.kind) {
		return s.w.Init(ctx, options)
	}
	if err := s.w.Init(ctx, InitOptions{NoBackend: true, flags: options.flags}); err != nil {
		return err
	}
	if s.w.adopt(ctx, s.Records, block, slices.Concat(s.w.initFlags().values("backend-config"), options.BackendConfig)) {
		return nil
	}
	return s.w.Init(ctx, options)
}

func (s *standIn) listWorkspaces(ctx context.Context) (output []byte, err error) {
	if _, err := s.readBlock(); err != nil {
		return nil, err
	}
	names, err := s.w.Workspaces(ctx)
	for _, name := range names {
		output = fmt.Appendf(output, "  %s\n", name)
	}
	return output, err
}

// open runs a command that opens the state.
func (s *standIn) open(ctx context.Context, args []string) ([]byte, error) {
	block, err := s.readBlock()
	if err != nil {
		return nil, err
	}
	w, pointer, forOutputs := s.w, ReadPointer(s.w.DataDir), args[0] == "output"
	w.Workspace, w.Deployed = w.workspace(), slices.Concat(w.Deployed, deployedIn(s.Records, pointer))
	if file := s.unit.LocalStates[w.Workspace]; forOutputs && block.kind == "local" && pointer.Text("path") == "" && paths.Exists(file) {
		w.Workspace, args = DefaultWorkspace, slices.Insert(args, 1, "-state="+file)
	}
	var output []byte
	switch {
	case args[0] == "plan":
		output, err = w.plan(ctx, args[1:])
	case args[0] == "show" && block.kind == "local":
		output, err = w.run(ctx, installTimeout, args...)
	default:
		output, err = w.open(ctx, func(w Workdir) ([]byte, error) { return w.run(ctx, installTimeout, args...) })
	}
	if err != nil && forOutputs && finding.AsReason(err).Code == finding.CodeNoState {
		return []byte("{}\n"), nil // As the engine would answer, had it created the state.
	}
	if err == nil {
		answer(filepath.Join(s.answers, openedPrefix+strconv.Itoa(os.Getpid())), record{Pointer: pointer, Deployed: []string{w.Workspace}})
	}
	return output, err
}
