// Package transform rewrites Terraform blocks whose instances are named by position into
// blocks keyed by their items, and works out the moves that keep every object.
//
// It reads files and state, and returns what would change. It never writes.
package transform

import (
	"context"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/hazard"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/verify"
)

// Inputs say where the configuration, its variables and its state are. Relative paths start at the working directory.
//
//	Dir           string                the folder to work on; by default the working directory
//	State         string                a state file, or "-"
//	Stdin         io.Reader             what "-" reads
//	StateDir      string                exported state, in folders named as the roots are
//	NoState       bool                  read no state at all
//	Variables     []Variable            var files and single values, in command order
//	Environments  []EnvironmentOptions  deployments that are declared, and not found
//	Workspaces    []string              only these; any other that has state counts as unseen
//	Absent        []string              var files, backend configurations, workspaces or environments that are not deployed
//	Undeployed    []string              folders or globs whose roots are never deployed
//	Engine        string                tofu, terraform or a path; by default the one that the root uses
//	NoEngine      bool                  run none of tofu, terraform and terragrunt
//	Init          bool                  let tfmod initialise a root
//	Timeout       time.Duration         for each command that reads state; zero means a default
//	Confined      bool                  distrust the repository: its files lead nowhere outside it, and only Engine or Init runs an engine
//	Environ       []string              the process environment; nil means os.Environ()
type Inputs = project.Options

// Variable is a var File, or else a Name with a Value in the form that -var takes.
type Variable = project.Variable

// EnvironmentOptions declare one deployment of a root: its Name, its Workspace, its VarFiles, and either a State file or the
// BackendConfig that init takes. The folder Root may be empty if it is Dir, or if there is only one root.
type EnvironmentOptions = project.EnvironmentOptions

// Options say what to migrate, and how.
//
// An address is that of a block within its module, or from a root, without instance keys.
type Options struct {
	Inputs
	// Keys maps an address to the key of its family, an expression in which the element is `item`.
	Keys map[string]string
	// Only and Skip hold addresses. That of a module call stands for all inside it too.
	Only, Skip []string
	// Pin writes down what positions choose, also in blocks that have keys already, and adds the pins that new items lack.
	Pin bool
	// Freeze serves environments whose orders differ with one set of moved blocks: older items keep their numbers as keys.
	// With StateMv there is nothing for it to do.
	Freeze bool
	// AllowDestroy migrates a block although an object with no item has no key to be moved to.
	AllowDestroy bool
	// StateMv gives a script of `state mv` commands for each environment, instead of moved blocks.
	StateMv bool
	// Verify also compares real plans of the original and the rewrite.
	Verify bool
	// Progress is told of each slow step. It may be nil.
	Progress func(string)
	// Callers maps a module's folder to the names of callers that cannot be seen. Its blocks are left.
	Callers map[string][]string
}

// Migrate works out the migration of every root at or below Options.Dir.
// What concerns only some roots is in Result.Errors; the error is a *Reason, or that of the context.
func Migrate(ctx context.Context, options Options) (*Result, error) {
	p, err := project.Open(ctx, options.Inputs)
	if err != nil {
		return nil, err
	}
	r := newRun(p, p.Roots, options)
	r.gaps = p.Gaps(ctx)
	if err := r.analyseExtended(ctx); err != nil {
		return nil, err
	}
	r.reportStateErrors()
	for again := true; again; again = r.simulate() {
		if err := r.runPasses(ctx); err != nil {
			return nil, err
		}
		if err := r.pin(ctx); err != nil {
			return nil, err
		}
	}
	result := r.result()
	result.Hazards = slices.Concat(result.Hazards, hazardsIn(p.Roots, hazard.NoBackend(p.Top)), r.missingObjects())
	if err := r.finish(result); err != nil {
		return nil, err
	}
	if options.Verify && len(result.Changes) > 0 {
		if err := r.verify(ctx, result); err != nil {
			return nil, err
		}
	}
	if len(result.Changes) > 0 {
		if err := p.Unchanged(); err != nil {
			return nil, err
		}
	}
	result.Notes, result.Gaps = slices.Concat(p.Notes, result.Notes), r.namedGaps()
	return result, ctx.Err()
}

func (r *run) verify(ctx context.Context, result *Result) error {
	progress := r.options.Progress
	if progress == nil {
		progress = func(string) {}
	}
	rewrite := verify.Rewrite{Changes: result.Changes, Destroys: result.Destroys, Scripts: map[[2]string]verify.Script{}}
	for _, root := range r.roots {
		if root.outcome == nil || len(root.outcome.Scripts) == 0 {
			continue
		}
		for _, move := range root.outcome.StateMoves {
			of := [2]string{root.Dir, move.Environment}
			if rewrite.Scripts[of] == nil {
				rewrite.Scripts[of] = verify.Script{}
			}
			rewrite.Scripts[of][move.From] = move.To
		}
	}
	verifications, err := verify.Run(ctx, r.project.Roots, result.Top, rewrite, progress)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result.Verifications = verifications
	if err != nil {
		result.Changes, result.Errors = nil, append(result.Errors, reasonOf(err))
	}
	for _, v := range verifications {
		if len(v.Caused) > 0 {
			result.Changes = nil
			result.Errors = append(result.Errors, &Reason{
				Code: finding.CodeVerify, At: Location{File: v.Root}, Cause: "the real plan of the rewrite holds changes that the original's does not, so nothing is written",
				Remedy: "key the blocks concerned with --key by fields that no edit changes, or leave them with --skip",
			})
		}
	}
	return nil
}
