// Package publicapi tests what other programs see of the packages transform and moved.
package publicapi

import (
	"context"
	"io"
	"time"

	"github.com/tfmod/tfmod/moved"
	"github.com/tfmod/tfmod/transform"
)

// This file uses all that has been released, so it stops compiling when a user's program would. Add to it; change nothing.

func zero[T any]() (value T) { return value }

func mapKey[T comparable]() (value T) { return value }

var (
	_ func(context.Context, transform.Options) (*transform.Result, error) = transform.Migrate
	_ func(context.Context, ...string) (*transform.Result, error)         = transform.Scan
	_ func(context.Context, moved.Options) (*moved.Result, error)         = moved.Find
	_ func(*moved.Result) bool                                            = (*moved.Result).InStep
	_ error                                                               = zero[*transform.Reason]()

	_ = []transform.Status{transform.Migrated, transform.Left, transform.Skipped, transform.Pool}
)

// A value of one package serves the other.
var (
	_ moved.Inputs             = zero[transform.Inputs]()
	_ moved.EnvironmentOptions = zero[transform.EnvironmentOptions]()
	_ moved.Change             = zero[transform.Change]()
	_ moved.Environment        = zero[transform.Environment]()
	_ moved.Variable           = mapKey[transform.Variable]()
	_ moved.Location           = mapKey[transform.Location]()
	_ moved.Reason             = mapKey[transform.Reason]()
	_ moved.Note               = mapKey[transform.Note]()
	_ moved.Move               = mapKey[transform.Move]()
	_ moved.Destroy            = mapKey[transform.Destroy]()

	_ = mapKey[transform.Proof]()
	_ = mapKey[transform.Hazard]()
	_ = mapKey[moved.Stale]()
)

var (
	_ = transform.Options{
		Inputs: zero[transform.Inputs](), Keys: zero[map[string]string](), Only: zero[[]string](), Skip: zero[[]string](),
		Pin: zero[bool](), AllowDestroy: zero[bool](), StateMv: zero[bool](), Verify: zero[bool](), Progress: zero[func(string)](),
		Callers: zero[map[string][]string](),
	}
	_ = transform.Inputs{
		Dir: zero[string](), State: zero[string](), Stdin: zero[io.Reader](), Variables: zero[[]transform.Variable](),
		Environments: zero[[]transform.EnvironmentOptions](), Workspaces: zero[[]string](), Absent: zero[[]string](),
		Undeployed: zero[[]string](), NoState: zero[bool](), StateDir: zero[string](), Engine: zero[string](), NoEngine: zero[bool](),
		Init: zero[bool](), Timeout: zero[time.Duration](), Confined: zero[bool](), Environ: zero[[]string](),
	}
	_ = transform.Variable{
		File: zero[string](), Name: zero[string](), Value: zero[string](),
	}
	_ = transform.EnvironmentOptions{
		Name: zero[string](), Root: zero[string](), Workspace: zero[string](), State: zero[string](), VarFiles: zero[[]string](),
		BackendConfig: zero[[]string](),
	}
	_ = transform.Result{
		Top: zero[string](), Roots: zero[[]transform.Root](), Blocks: zero[[]transform.Block](), Changes: zero[[]transform.Change](),
		Destroys: zero[[]transform.Destroy](), Notes: zero[[]transform.Note](), Errors: zero[[]*transform.Reason](),
		Proof: zero[transform.Proof](), Hazards: zero[[]transform.Hazard](), Verifications: zero[[]transform.Verification](),
	}
	_ = transform.Root{
		Dir: zero[string](), Outside: zero[bool](), Environments: zero[[]transform.Environment](), MovesFile: zero[string](),
		Moves: zero[[]transform.Move](), Scripts: zero[[]string](),
	}
	_ = transform.Block{
		Address: zero[string](), Addresses: zero[[]string](), At: zero[transform.Location](), Status: zero[transform.Status](),
		Reason: zero[*transform.Reason](), Source: zero[string](), Key: zero[string](), KeyReason: zero[string](), Moves: zero[int](),
		Pinned: zero[bool](), PinHelps: zero[bool](), Positional: zero[[]transform.Note](), Stability: zero[*transform.Stability](),
		Notes: zero[[]transform.Note](),
	}
	_ = transform.Stability{
		Family: zero[[]string](), Before: zero[int](), After: zero[int](), Causes: zero[[]transform.Note](),
	}
	_ = transform.Proof{
		Expressions: zero[int](), Inputs: zero[int](),
	}
	_ = transform.Location{
		File: zero[string](), Line: zero[int](), Column: zero[int](),
	}
	_ = transform.Reason{
		Code: zero[string](), Cause: zero[string](), Remedy: zero[string](), At: zero[transform.Location](),
	}
	_ = transform.Note{
		Text: zero[string](), At: zero[transform.Location](),
	}
	_ = transform.Change{
		Path: zero[string](), Old: zero[[]byte](), New: zero[[]byte](), Executable: zero[bool](),
	}
	_ = transform.Move{
		From: zero[string](), To: zero[string](),
	}
	_ = transform.Destroy{
		Root: zero[string](), Environment: zero[string](), Address: zero[string](), MovedTo: zero[string](),
		Successor: zero[string](),
	}
	_ = transform.Environment{
		Name: zero[string](), Workspace: zero[string](), VarFiles: zero[[]string](), State: zero[string](),
	}
	_ = transform.Hazard{
		Rule: zero[string](), Address: zero[string](), Cause: zero[string](), Remedy: zero[string](), At: zero[transform.Location](),
	}
	_ = transform.Verification{
		Root: zero[string](), Environment: zero[string](), Engine: zero[string](), Moves: zero[int](), Pending: zero[[]string](),
		Caused: zero[[]string](),
	}
	_ = moved.Options{
		Inputs: zero[transform.Inputs](), StateMv: zero[bool](), Reverse: zero[bool](),
	}
	_ = moved.Result{
		Top: zero[string](), Roots: zero[[]moved.Root](), Changes: zero[[]transform.Change](), Destroys: zero[[]transform.Destroy](),
		Notes: zero[[]transform.Note](), Errors: zero[[]*transform.Reason](),
	}
	_ = moved.Root{
		Dir: zero[string](), Environments: zero[[]transform.Environment](), MovesFile: zero[string](),
		Moves: zero[[]transform.Move](), Scripts: zero[[]string](), Reversed: zero[bool](), Pending: zero[int](),
		Stale: zero[[]moved.Stale](), Unresolved: zero[[]moved.Unresolved](),
	}
	_ = moved.Stale{
		Environment: zero[string](), From: zero[string](), To: zero[string](), Should: zero[string](), At: zero[transform.Location](),
		Own: zero[bool](),
	}
	_ = moved.Unresolved{
		Environment: zero[string](), Address: zero[string](), Objects: zero[[]string](), Instances: zero[[]string](),
		At: zero[transform.Location](),
	}
)
