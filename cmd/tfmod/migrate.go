package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/transform"
)

const (
	emitUsage   = "the `FORM` of the moves: moved, or state-mv for a script for each environment"
	freezeUsage = "where environments differ in order, keep the numbers of today's objects as keys"

	freezeOrScripts = "--freeze and --emit state-mv are two ways to serve environments whose orders differ: choose one"
)

var emitForms = []string{"moved", "state-mv"}

type migrateCommand struct {
	*console
	options       transform.Options
	output        outputFlags
	emit          string
	write, strict bool
}

func newMigrate(c *console) *cobra.Command {
	m := &migrateCommand{console: c, emit: "moved"}
	cmd := &cobra.Command{
		Use:   "migrate [DIR]",
		Short: "Rewrite positional blocks and write their moves",
		Long: `Rewrite the positional blocks of every root at or below DIR, and write the moved
blocks that keep their objects. Without --write nothing changes: standard output
is a diff for git apply, and the report goes to standard error.`,
		Example: `  tfmod migrate                                  # review the diff and the report
  tfmod migrate --write -var-file=prod.tfvars    # the variables that you plan with
  tofu state pull | tfmod migrate --state -
  tfmod migrate --key 'aws_iam_user.this=item.email' --only aws_iam_user.this
  tfmod migrate --env dev:state=dev.tfstate,var-file=dev.tfvars \
                --env prod:state=prod.tfstate,var-file=prod.tfvars
  tfmod migrate --write --verify --report /tmp/pull-request.md`,
		Args:              oneFolderAtMost,
		ValidArgsFunction: completeFolders,
		RunE:              m.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&m.write, "write", false, "change the files")
	flags.Var(parsed(m.addKey), "key", "choose a block's key: `ADDRESS=EXPR`, in which the element is item (repeatable)")
	flags.StringArrayVar(&m.options.Only, "only", nil, "migrate only the block at `ADDRESS` (repeatable)")
	flags.StringArrayVar(&m.options.Skip, "skip", nil, "leave the block at `ADDRESS` (repeatable)")
	flags.BoolVar(&m.options.Pin, "pin", false, "where a position is data, write today's values down by key")
	flags.BoolVar(&m.options.Freeze, "freeze", false, freezeUsage)
	flags.BoolVar(&m.options.AllowDestroy, "allow-destroy", false, "migrate a block even if one of its objects can be given no key")
	flags.Var(&choice{&m.emit, emitForms}, "emit", emitUsage)
	flags.BoolVar(&m.options.Verify, "verify", false, "also compare real plans of the original and the rewrite")
	flags.BoolVar(&m.strict, "strict", false, "change nothing and exit 2 if a block is left or a destroy is ahead")
	addInputFlags(cmd, &m.options.Inputs)
	m.output.add(cmd, allFormats...)
	m.output.addStat(cmd)
	return cmd
}

func (m *migrateCommand) addKey(pair string) error {
	address, expression, _ := strings.Cut(pair, "=")
	address, expression = strings.TrimSpace(address), strings.TrimSpace(expression)
	if address == "" || expression == "" {
		return errors.New("takes ADDRESS=EXPR, such as aws_iam_user.this=item.email")
	}
	if earlier, given := m.options.Keys[address]; given && earlier != expression {
		return errors.New("gives two keys for " + address)
	}
	if m.options.Keys == nil {
		m.options.Keys = map[string]string{}
	}
	m.options.Keys[address] = expression
	return nil
}

func (m *migrateCommand) run(cmd *cobra.Command, args []string) error {
	o := &m.options
	o.Dir, o.Stdin, o.Environ, o.Progress, o.StateMv = folderOf(args), m.in, os.Environ(), m.progress, m.emit == "state-mv"
	if err := checkInputFlags(cmd, &o.Inputs); err != nil {
		return err
	}
	if o.Freeze && o.StateMv {
		return usageError(cmd, freezeOrScripts)
	}
	if err := m.output.prepare(cmd, inputFiles(&o.Inputs)...); err != nil {
		return err
	}
	result, err := m.migrate(cmd.Context())
	if err != nil {
		result = &transform.Result{Errors: []*transform.Reason{reasonOf(err)}}
	}
	run := report.Run{Command: cmd.Name(), Version: buildVersion(), Result: result}
	summary := report.Summarize(result)
	if run.Withheld = m.strict && summary.Left+summary.Destroys > 0; run.Withheld {
		result.Changes = nil
	}
	d := delivery{top: result.Top, roots: run.RootDirs(), changes: result.Changes}
	if err := m.deliver(&d, &m.output, m.write); err != nil {
		return err
	}
	if run.Diff, run.Written = d.diff, d.written; d.failure != nil {
		result.Errors, result.Changes = append(result.Errors, d.failure), nil
	}
	if err := show(m.console, &m.output, m.err, result.Top, result.Errors, run.Document); err != nil {
		return err
	}
	switch {
	case len(result.Errors) > 0:
		return exitFailed
	case run.Withheld:
		return exitFound
	}
	return nil
}

func (m *migrateCommand) migrate(ctx context.Context) (*transform.Result, error) {
	if err := m.recoverFirst(m.options.Dir, m.write); err != nil {
		return nil, err
	}
	result, err := transform.Migrate(ctx, m.options)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}
