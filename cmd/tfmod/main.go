// Command tfmod rewrites Terraform and OpenTofu blocks that are keyed by position, without replacing any object.
package main

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/report"
)

// exitStatus ends a command that has already said why.
type exitStatus int

const (
	exitFailed exitStatus = 1
	exitFound  exitStatus = 2
)

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func main() {
	tuneCollector(paceOf(os.Args[1:]))
	c := &console{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	ctx := c.stopOnSignals(len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "bulk"))
	os.Exit(c.execute(ctx, newRoot(c), os.Args[1:]))
}

func newRoot(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfmod",
		Short: "Re-key Terraform and OpenTofu blocks from positions to names, without replacing anything",
		Long: `tfmod rewrites count and index-keyed for_each into for_each with keys taken from
the items, rewrites every reference, and writes moved blocks from state, so that
the next plan replaces nothing. It never writes state and never applies.

Exit status: 0 done, 1 an error, 2 a check found something.`,
		Example: `  tfmod scan                  # list what is keyed by position
  tfmod migrate               # show the rewrite as a diff
  tfmod migrate --write       # make it; then plan and apply as usual`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          noSuchCommand,
		RunE:          showHelp,
	}
	root.SetVersionTemplate("tfmod {{.Version}}\n")
	root.SetIn(c.in)
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.PersistentFlags().BoolVar(&c.noColour, "no-color", false, "print no colour, as with NO_COLOR")
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(newMigrate(c), newMoved(c), newScan(c), newBulk(c), newBulkWorker(c), newRecover(c), newVersion(c))
	addCompletion(root)
	return root
}

// execute runs a command line and returns its exit status.
func (c *console) execute(ctx context.Context, root *cobra.Command, args []string) (status int) {
	defer func() {
		if value := recover(); value != nil {
			c.fail(report.Crash(value))
			status = int(exitFailed)
		}
	}()
	root.SetArgs(doubleDashes(root, args))
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if exit, said := errors.AsType[exitStatus](err); said {
		return int(exit)
	}
	c.fail(err)
	return int(exitFailed)
}
