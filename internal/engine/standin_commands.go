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
	"github.com/tfmod/tfmod/internal/project/variables"
)

// serve runs the commands that can be kept from writing, and only with the flags that are known to be harmless.
func (s *standIn) serve(ctx context.Context) ([]byte, error) {
	words, command := s.line.words, s.line.command()
	s.w.DataDir = s.dataDir(command == "init" || command == "get")
	switch command {
	case "", "version", "get", "fmt", "validate": // None reaches a backend.
		return s.w.run(ctx, installTimeout, slices.DeleteFunc(os.Args[1:], func(arg string) bool { return strings.HasPrefix(arg, "-chdir=") })...)
	case "init":
		return nil, s.init(ctx)
	case "workspace list":
		return s.listWorkspaces(ctx)
	case "plan":
		flags := s.line.only("var", "var-file", "out", "state", "parallelism", "refresh")
		return s.open(ctx, slices.Concat(words[:1], flags, []string{"-input=false", "-no-color", "-lock=false"}))
	case "state pull":
		return s.open(ctx, slices.Concat(words[:2], s.w.Variables))
	case "output", "show":
		return s.open(ctx, slices.Concat(words[:1], s.line.only("var", "var-file", "json", "raw", "no-color"), words[1:]))
	}
	return nil, &finding.Reason{
		Code: finding.CodeWouldWrite, At: finding.Location{File: s.Dir},
		Cause:  fmt.Sprintf("a hook or command of the unit runs `%s %s`, which may write", s.w.Name(), command),
		Remedy: "keep it to the commands that need it, such as apply; a workspace can be selected by TF_WORKSPACE in extra_arguments",
	}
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
	options := InitOptions{BackendConfig: s.line.values("backend-config"), flags: s.line.only("var", "var-file", "get", "plugin-dir", "lockfile", "upgrade")}
	if !InitMayCreate(block.kind) {
		if err := s.w.Init(ctx, options); err != nil {
			return err
		}
		return ReadPointer(s.w.DataDir).write(s.w.DataDir)
	}
	if err := s.w.Init(ctx, InitOptions{NoBackend: true, flags: options.flags}); err != nil {
		return err
	}
	fromEnvironment := parseCommandLine(variables.SplitWords(s.w.environment()["TF_CLI_ARGS_init"])).values("backend-config")
	if s.w.adopt(ctx, s.Records, block, slices.Concat(fromEnvironment, options.BackendConfig)) {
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
	// A plan of a local state leaves at most a folder, in the cache.
	if args[0] != "plan" && args[0] != "show" || block.kind != "local" {
		err = w.mayOpen(ctx)
	}
	switch {
	case err != nil && forOutputs && finding.AsReason(err).Code == finding.CodeNoState:
		return []byte("{}\n"), nil // As the engine would answer, had it created the state.
	case err != nil:
		return nil, err
	}
	output, err := w.keepingPointer(func() ([]byte, error) { return w.run(ctx, installTimeout, args...) })
	if err == nil {
		answer(filepath.Join(s.answers, openedPrefix+strconv.Itoa(os.Getpid())), record{Pointer: pointer, Deployed: []string{w.Workspace}})
	}
	return output, err
}
