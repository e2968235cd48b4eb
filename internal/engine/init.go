package engine

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
)

// InitOptions say how to initialise.
type InitOptions struct {
	// NoBackend configures none: the root keeps the one that it has.
	NoBackend     bool
	BackendConfig []string // Files, or KEY=VALUE pairs.
	// Likely names the workspace that is probably meant by the default one, if the backend has it.
	Likely string
	Reuse  Installation // It may be zero.

	flags []string // Further ones, none of which concerns the backend.
}

// Init initialises DataDir. It neither migrates nor creates state, and it may create or update the lock file.
func (w Workdir) Init(ctx context.Context, options InitOptions) error {
	args := slices.Concat([]string{"init", "-input=false", "-no-color"}, w.flagsIn("TF_CLI_ARGS_init").only(installFlags...), options.flags)
	if err := createDataDir(w.DataDir); err != nil {
		return FileError(w.DataDir, err)
	}
	if err := w.checkWrapper(ctx); err != nil {
		return err
	}
	if w.ownsDataDir = options.Reuse.DataDir != ""; w.ownsDataDir {
		flags, err := w.reuse(options.Reuse)
		if err != nil {
			return err
		}
		args = append(args, flags...)
	}
	if w.State != nil {
		return w.initOnCopy(ctx, args)
	}
	if options.NoBackend {
		return w.install(ctx, args)
	}
	block, err := w.readBackendBlock(ctx, w.backendConfig(options)...)
	if err != nil {
		return err
	}
	w.EarlyVariables = w.EarlyVariables || block.earlyVariables
	switch {
	case w.ownsDataDir: // It is another backend than the root's own.
		block.overridden, err = ReadPointer(options.Reuse.DataDir).overridesBeyond(block), w.checkOwnSettings(ctx, block, options.BackendConfig)
	case w.AmongOthers: // Only a file in the root is its own.
		err = w.checkOwnSettings(ctx, block, slices.DeleteFunc(slices.Clone(block.backendConfig), func(item string) bool { return strings.Contains(item, "=") || !filepath.IsLocal(item) }))
	}
	if err != nil {
		return err
	}
	isNew := !paths.Exists(filepath.Join(w.DataDir, StateFile)) // A file there may be a state.
	inCache := w.inUnit && paths.Within(w.Scratch, w.Dir)
	if block.kind == "local" && block.declared && isNew && !inCache && !slices.Contains(slices.Collect(maps.Values(block.settings)), setting{}) {
		return w.initLocal(ctx, args, block)
	}
	if err := w.checkInitArguments(ctx, block.kind); err != nil {
		return err
	}
	if options.Likely != "" && InitMayCreate(block.kind) {
		if err := w.initLikely(ctx, args, block, options); !errors.Is(err, errTryDefault) {
			return err
		}
	}
	return w.initBackend(ctx, args, block)
}

// installFlags are those of init that do not concern the backend.
var installFlags = []string{"var", "var-file", "get", "plugin-dir", "lockfile", "upgrade"}

func (w Workdir) flagsIn(variable string) commandLine {
	return parseCommandLine(variables.SplitWords(w.getenv(variable)))
}

// backendConfig is what the user's own init would get. It is nil if this one opens no backend.
func (w Workdir) backendConfig(options InitOptions) []string {
	if options.NoBackend || w.State != nil {
		return nil
	}
	return slices.Concat(w.flagsIn("TF_CLI_ARGS_init").values("backend-config"), w.flagsIn("TF_CLI_ARGS").values("backend-config"), options.BackendConfig)
}

// install gets modules and providers. Even `init -backend=false` opens the state of a recorded backend, so it must find none.
func (w Workdir) install(ctx context.Context, args []string) error {
	if paths.Exists(filepath.Join(w.DataDir, StateFile)) {
		return w.Get(ctx)
	}
	w.Workspace = DefaultWorkspace // The local backend would make a folder for any other.
	return w.initWithoutBackend(ctx, args)
}

func (w Workdir) initWithoutBackend(ctx context.Context, args []string) error {
	return w.runExactly(ctx, w.early(append(args, "-backend=false")...))
}

// Get installs the modules that are missing, or installed from another source or version. It opens no state.
func (w Workdir) Get(ctx context.Context) error {
	if w.Terragrunt != "" {
		w.noAutoInit = true
	} else if err := w.checkConstVariables(ctx); err != nil {
		return err
	} else if err := createDataDir(w.DataDir); err != nil {
		return FileError(w.DataDir, err)
	}
	_, err := w.run(ctx, w.longTimeout(), w.early("get", "-no-color")...)
	return err
}
