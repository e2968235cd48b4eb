package main

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfmod/tfmod/internal/fleet"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/transform"
)

const workerCommand = "bulk-worker"

type bulkCommand struct {
	*console
	options   fleet.Options
	output    outputFlags
	emit      string
	memoryMiB int64
}

func newBulk(c *console) *cobra.Command {
	b := &bulkCommand{console: c, emit: "moved"}
	cmd := &cobra.Command{
		Use:   "bulk FOLDER|GLOB|URL|LIST...",
		Short: "Run migrate, moved or scan on many repositories",
		Long: `Run migrate, moved or scan on many repositories in parallel: folders, globs, git
URLs, or a file that lists them (- is standard input). Each gets a patch and a
report in --out, and one's failure never stops the others. An interrupted run
resumes. Nothing is pushed, and no engine runs unless --engine or --init asks.`,
		Example: `  tfmod bulk 'repos/*' --out out                 # patches and reports only
  tfmod bulk repos.txt --state-dir states        # states/NAME/terraform.tfstate
  tfmod bulk repos.txt --init --write --branch tfmod/keys
  tfmod bulk repos.txt --command moved --init    # after a module upgrade
  tfmod bulk repos.txt --shard 2/8 --format json`,
		RunE: b.run,
	}
	o, flags := &b.options, cmd.Flags()
	flags.SortFlags = false
	o.Command = report.CommandMigrate
	flags.Var(&choice{&o.Command, []string{report.CommandMigrate, report.CommandMoved, report.CommandScan}}, "command", "the `COMMAND` to run: migrate, moved or scan")
	flags.StringArrayVar(&o.Lists, "from", nil, "read folders, globs and URLs from `FILE`, one a line (repeatable)")
	flags.StringVar(&o.Out, "out", "tfmod-out", "keep patches, reports and clones in `DIR`")
	flags.BoolVar(&o.Write, "write", false, "change the files of each repository whose tree is clean")
	flags.StringVar(&o.Branch, "branch", "", "with --write, commit the changes on the new branch `NAME`")
	flags.StringVar(&o.StateDir, "state-dir", "", "find each repository's exported states in `DIR`, under its name")
	flags.BoolVar(&o.NoState, "no-state", false, "take the moves from the configuration, unchecked against state")
	flags.StringVar(&o.Engine, "engine", "", "allow `PROGRAM` (tofu, terraform or a path), which runs a repository's code")
	flags.BoolVar(&o.Init, "init", false, "allow an engine, and initialise the roots that need it")
	flags.BoolVar(&o.Verify, "verify", false, "also compare real plans; needs --engine or --init")
	flags.BoolVar(&o.Pin, "pin", false, "where a position is data, write today's values down by key")
	flags.BoolVar(&o.Freeze, "freeze", false, freezeUsage)
	flags.BoolVar(&o.AllowDestroy, "allow-destroy", false, "migrate a block even if one of its objects can be given no key")
	flags.Var(&choice{&b.emit, emitForms}, "emit", emitUsage)
	flags.BoolVar(&o.Strict, "strict", false, "do not change a repository with a block left or a destroy ahead, and exit 2")
	flags.StringArrayVar(&o.Undeployed, "undeployed", nil, "declare that the roots at `PATTERN` in each repository are never deployed (repeatable)")
	flags.StringArrayVar(&o.Absent, "absent", nil, "declare that the environment or var file `NAME` is not deployed (repeatable)")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "with --command scan, "+excludeUsage)
	flags.Var(parsed(b.setShard), "shard", "take only the share `I/N` of the list, with I from 1 to N")
	flags.IntVarP(&o.Jobs, "jobs", "j", 0, "work on `N` repositories at once (default: one for each core, and up to two more)")
	flags.DurationVar(&o.Timeout, "timeout", 10*time.Minute, "give up on a repository after this `DURATION`; 0 is no limit")
	flags.Int64Var(&b.memoryMiB, "max-memory", 2048, "give up on a repository that needs more than `MIB` mebibytes; 0 is no limit")
	b.output.add(cmd, report.Text, report.JSON, report.Markdown)
	return cmd
}

func (b *bulkCommand) setShard(text string) error {
	index, count, _ := strings.Cut(text, "/")
	o := &b.options
	o.Shard, _ = strconv.Atoi(index)
	o.Shards, _ = strconv.Atoi(count)
	if o.Shard < 1 || o.Shard > o.Shards {
		return errors.New("takes I/N with I from 1 to N, such as 2/8")
	}
	return nil
}

// checkCommandHasFlags refuses a flag that bulk passes on for one command, if the chosen command lacks it.
func (b *bulkCommand) checkCommandHasFlags(cmd *cobra.Command) (err error) {
	has := func(command, flag string) bool {
		sub, _, _ := cmd.Root().Find([]string{command})
		return sub.Flag(flag) != nil
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		name := strings.Replace(flag.Name, "branch", "write", 1)
		passedOn := name != "timeout" && (has(report.CommandMigrate, name) || has(report.CommandScan, name))
		if passedOn && !has(b.options.Command, name) || name == "no-state" && b.options.Command == report.CommandMoved {
			err = usageError(cmd, "--%s does not go with --command %s", flag.Name, b.options.Command)
		}
	})
	return err
}

func (b *bulkCommand) check(cmd *cobra.Command) error {
	if err := b.checkCommandHasFlags(cmd); err != nil {
		return err
	}
	if err := (transform.ScanOptions{Exclude: b.options.Exclude}).Validate(); err != nil {
		return err
	}
	switch o := &b.options; {
	case len(o.Arguments)+len(o.Lists) == 0:
		return usageError(cmd, "name folders, globs or git URLs, or a file that lists them")
	case cmd.Flag("branch").Changed && o.Branch == "" || o.Out == "":
		return usageError(cmd, "--branch and --out cannot be empty")
	case o.Branch != "" && !o.Write:
		return usageError(cmd, "--branch commits, so it needs --write")
	case o.Verify && o.Engine == "" && !o.Init:
		return usageError(cmd, "--verify runs each repository's code, which --engine or --init must allow")
	case o.Freeze && o.StateMv:
		return usageError(cmd, freezeOrScripts)
	case o.Jobs < 0:
		return usageError(cmd, "--jobs cannot be negative")
	case o.Timeout < 0:
		return usageError(cmd, "--timeout cannot be negative")
	case b.memoryMiB < 0 || b.memoryMiB > 1<<40:
		return usageError(cmd, "--max-memory takes a number of MiB, or 0 for no limit")
	case b.output.file != "" && b.output.fileFormat() == report.SARIF:
		return usageError(cmd, "a summary has no SARIF form")
	}
	if err := exclusive(cmd, [][2]string{{"no-state", "state-dir"}}); err != nil {
		return err
	}
	return b.output.prepare(cmd, append(b.options.Lists, b.options.Arguments...)...)
}

func (b *bulkCommand) run(cmd *cobra.Command, args []string) error {
	o := &b.options
	o.Arguments, o.Stdin, o.Version, o.StateMv, o.MaxMemory = args, b.in, buildVersion(), b.emit == "state-mv", b.memoryMiB<<20
	if err := b.check(cmd); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	meter := &report.Meter{Terminal: b.stderr(), Command: o.Command, Bar: isTerminal(b.err)}
	o.Worker = []string{self, workerCommand}
	o.Progress = func(s fleet.Step) { meter.Step(s.Done, s.Total, s.Name, s.Outcome, s.Resumed) }
	summary, err := fleet.Run(cmd.Context(), *o)
	meter.Clear()
	if summary == nil {
		return err
	}
	if b.output.isText() {
		summary.Out = report.Paths(workingDir()).Relative(summary.Out)
	}
	printErr := summary.Print(b.out, report.Format(b.output.format), b.output.layout(b.console, b.out))
	saveErr := b.output.save(func(w io.Writer, format report.Format) error { return summary.Print(w, format, wholeReport) })
	if err := errors.Join(err, printErr, saveErr); err != nil {
		return err
	}
	return b.status(summary)
}

func (b *bulkCommand) status(summary *report.Fleet) error {
	if summary.Pending+summary.Totals[report.Failed]+summary.Totals[report.Partial] > 0 {
		return exitFailed
	}
	for _, repository := range summary.Repositories {
		if repository.Withheld || b.options.Command == report.CommandScan && scanFinds(repository.Summary, b.options.Strict) {
			return exitFound
		}
	}
	return nil
}

func newBulkWorker(c *console) *cobra.Command {
	return &cobra.Command{
		Use:    workerCommand,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fleet.Serve(cmd.Context(), c.in, c.out, transform.Migrate)
		},
	}
}
