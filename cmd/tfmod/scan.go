package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/baseline"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/transform"
)

const excludeUsage = "leave out the files and folders with this name, or at this path or glob `PATTERN` (repeatable)"

type scanCommand struct {
	*console
	options transform.ScanOptions
	output  outputFlags
	since   string
	strict  bool
}

func newScan(c *console) *cobra.Command {
	s := &scanCommand{console: c}
	cmd := &cobra.Command{
		Use:   "scan [DIR...]",
		Short: "List what is keyed by position, and other causes of replacements",
		Long: `List each positional block with what migrate would do, and warn of hazards that
look the same in a plan. It needs no state, credentials or init, and exits 2 if
it finds a positional block. A comment "# tfmod:ignore reason" silences a block.`,
		Example: `  tfmod scan
  tfmod scan modules envs/prod
  tfmod scan --exclude vendor --exclude 'modules/*/examples'
  tfmod scan --since origin/main      # only what that revision does not have
  tfmod scan --format github          # annotations in GitHub Actions
  tfmod scan --report tfmod.sarif     # text here, and SARIF for code scanning`,
		ValidArgsFunction: completeFolders,
		RunE:              s.run,
	}
	cmd.Flags().BoolVar(&s.strict, "strict", false, "exit 2 for hazards too")
	cmd.Flags().StringArrayVar(&s.options.Exclude, "exclude", nil, excludeUsage)
	cmd.Flags().StringVar(&s.since, "since", "", "report only the findings that the git revision `REF` does not have")
	s.output.add(cmd, allFormats...)
	return cmd
}

func (s *scanCommand) run(cmd *cobra.Command, dirs []string) error {
	if s.options.Dirs = dirs; len(dirs) == 0 {
		s.options.Dirs = []string{"."}
	}
	if cmd.Flag("since").Changed && s.since == "" {
		return usageError(cmd, "--since takes a git revision, such as origin/main")
	}
	if err := s.output.prepare(cmd); err != nil {
		return err
	}
	run, text := report.Run{Command: cmd.Name(), Version: buildVersion()}, s.out
	if err := s.scan(cmd.Context(), &run); err != nil {
		// With nothing scanned, the error is all there is to say.
		run.Result, run.Since, run.Aborted, text = &transform.Result{Errors: []*transform.Reason{reasonOf(err)}}, nil, true, s.err
	}
	result := run.Result
	if err := show(s.console, &s.output, text, result.Top, result.Errors, run.Document); err != nil {
		return err
	}
	switch summary := report.Summarize(result); {
	case scanFinds(summary, s.strict):
		return exitFound
	case summary.Errors > 0:
		return exitFailed
	}
	return nil
}

func (s *scanCommand) scan(ctx context.Context, run *report.Run) (err error) {
	var old *baseline.Baseline
	if s.since != "" {
		if old, err = baseline.Open(ctx, s.since, s.options.Dirs); err != nil {
			return err
		}
	}
	if run.Result, err = transform.ScanWith(ctx, s.options); err != nil || old == nil {
		return err
	}
	run.Since = &report.Since{Revision: s.since}
	run.Since.Findings, err = old.Subtract(ctx, run.Result)
	return err
}

func scanFinds(summary report.Summary, strict bool) bool {
	return summary.Findings() > 0 || strict && summary.Hazards > 0
}
