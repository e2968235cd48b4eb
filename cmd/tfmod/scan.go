package main

import (
	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/transform"
)

type scanCommand struct {
	*console
	output outputFlags
	strict bool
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
  tfmod scan --format github          # annotations in GitHub Actions
  tfmod scan --report tfmod.sarif     # text here, and SARIF for code scanning`,
		ValidArgsFunction: completeFolders,
		RunE:              s.run,
	}
	cmd.Flags().BoolVar(&s.strict, "strict", false, "exit 2 for hazards too")
	s.output.add(cmd, allFormats...)
	return cmd
}

func (s *scanCommand) run(cmd *cobra.Command, dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	if err := s.output.prepare(cmd); err != nil {
		return err
	}
	result, err := transform.Scan(cmd.Context(), dirs...)
	if err != nil {
		result = &transform.Result{Errors: []*transform.Reason{reasonOf(err)}}
	}
	// With nothing scanned, the error is all there is to say.
	text := s.out
	if err != nil {
		text = s.err
	}
	run := report.Run{Command: cmd.Name(), Version: buildVersion(), Result: result}
	if err := show(s.console, &s.output, text, result.Top, result.Errors, run.Document); err != nil {
		return err
	}
	switch summary := report.Summarize(result); {
	case summary.Findings() > 0 || s.strict && summary.Hazards > 0:
		return exitFound
	case summary.Errors > 0:
		return exitFailed
	}
	return nil
}
