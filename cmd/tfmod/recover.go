package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
)

func newRecover(c *console) *cobra.Command {
	return &cobra.Command{
		Use:   "recover [DIR]",
		Short: "Finish or undo a write that was interrupted",
		Long: `A write that is cut off leaves ` + edit.MarkerName + `, which stops every plan.
recover makes the files at or below DIR all new or all old, and removes it.
Any run with --write does the same first.`,
		Example:           "  tfmod recover\n  tfmod recover envs/prod",
		Args:              oneFolderAtMost,
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := folderOf(args)
			if !paths.IsDir(dir) {
				return usageError(cmd, "there is no folder %s", dir)
			}
			recovered, err := c.recoverWrite(dir)
			if err == nil && !recovered {
				c.stderr().Line(report.Normal, "", "No write was interrupted.")
			}
			return err
		},
	}
}

func (c *console) recoverWrite(dir string) (recovered bool, err error) {
	outcome, err := edit.Recover(dir)
	if outcome != "" {
		c.stderr().Line(report.Warn, "recovered: ", outcome)
	}
	return outcome != "", err
}

// recoverFirst deals with an interrupted write before anything is read. A dry run may only point to it.
func (c *console) recoverFirst(dir string, write bool) error {
	if write {
		_, err := c.recoverWrite(dir)
		return err
	}
	if !edit.Interrupted(dir) {
		return nil
	}
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return &finding.Reason{
		Code: finding.CodeInterruptedWrite, At: finding.Location{File: dir},
		Cause:  "an earlier write here was interrupted, so the files may be half changed",
		Remedy: "run `tfmod recover` on this folder, or this command with --write, to finish or undo it",
	}
}
