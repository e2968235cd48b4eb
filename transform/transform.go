// Package transform rewrites blocks that are keyed by position.
package transform

import (
	"context"
	"errors"

	"github.com/tfmod/tfmod/internal/project"
)

type (
	Inputs             = project.Options
	Variable           = project.Variable
	EnvironmentOptions = project.EnvironmentOptions
)

// Options say what to migrate, and how.
type Options struct {
	Inputs
	Keys                               map[string]string
	Only, Skip                         []string
	Pin, AllowDestroy, StateMv, Verify bool
	Progress                           func(string)
	// Callers maps a module's folder to the names of callers that cannot be seen. Its blocks are left.
	Callers map[string][]string
}

// Migrate works out a migration. It never writes.
func Migrate(context.Context, Options) (*Result, error) {
	return nil, errors.New("migrate is not implemented")
}

// Scan lists positional blocks and hazards without reading state.
func Scan(context.Context, ...string) (*Result, error) {
	return nil, errors.New("scan is not implemented")
}
