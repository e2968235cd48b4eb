package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/report"
)

// outputFlags say how and where a command reports.
type outputFlags struct {
	format  string
	file    string
	verbose bool
	stat    bool
	// writeCommand makes the changes of a dry run.
	writeCommand string
}

func (o *outputFlags) add(cmd *cobra.Command, formats ...report.Format) {
	o.format = string(report.Text)
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = string(format)
	}
	cmd.Flags().Var(&choice{&o.format, names}, "format", "the report's `FORMAT`: "+strings.Join(names, ", "))
	cmd.Flags().StringVar(&o.file, "report", "", "also write the report to `FILE`: Markdown, or by its name .json, .sarif or .txt")
	cmd.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "print the whole report, however long it is")
}

// addStat is for the commands that print a diff.
func (o *outputFlags) addStat(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.stat, "stat", false, "list the files that change, in place of the diff")
}

// wholeReport is the layout of a file, which has no screen to fit.
var wholeReport = report.Layout{Verbose: true}

func (o *outputFlags) layout(c *console, w io.Writer) report.Layout {
	return report.Layout{Colour: c.colour(w), Width: widthOf(w), Verbose: o.verbose, WriteCommand: o.writeCommand}
}

var allFormats = []report.Format{report.Text, report.JSON, report.Markdown, report.SARIF, report.GitHub}

func (o *outputFlags) isText() bool { return o.format == string(report.Text) }

// fileFormat goes by the file's name, then by --format.
func (o *outputFlags) fileFormat() report.Format {
	byName := map[string]report.Format{".md": report.Markdown, ".json": report.JSON, ".sarif": report.SARIF, ".txt": report.Text}
	if format, known := byName[strings.ToLower(filepath.Ext(o.file))]; known {
		return format
	}
	if o.isText() {
		return report.Markdown
	}
	return report.Format(o.format)
}

func (o *outputFlags) needsDiff() bool {
	return o.format == string(report.JSON) || o.file != "" && o.fileFormat() == report.JSON
}

var terraformFile = regexp.MustCompile(`(?i)\.(tf|tofu|tfvars|tfstate|tftest|tofutest|hcl)(\.json|\.backup)?$`)

// prepare finds out, before anything else is written, whether the report file can be.
// The inputs are the files that the command line names for reading.
func (o *outputFlags) prepare(cmd *cobra.Command, inputs ...string) error {
	if o.stat && !o.isText() {
		return usageError(cmd, "--stat and --format %s both take the place of the diff; a report file can go with --stat", o.format)
	}
	o.writeCommand = commandToWrite(cmd, os.Args[1:])
	if o.file == "" {
		return nil
	}
	existing, statErr := os.Stat(o.file)
	clash := terraformFile.MatchString(o.file)
	for _, input := range inputs {
		info, err := os.Stat(input)
		clash = clash || statErr == nil && err == nil && os.SameFile(existing, info)
	}
	if clash {
		return usageError(cmd, "--report would overwrite %s, which is configuration or state", o.file)
	}
	if statErr == nil && !existing.Mode().IsRegular() && !existing.IsDir() {
		return nil // Opening a pipe twice would end its reader.
	}
	if err := os.MkdirAll(filepath.Dir(o.file), 0o777); err != nil {
		return o.unwritable(err)
	}
	file, err := os.OpenFile(o.file, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return o.unwritable(err)
	}
	return o.unwritable(file.Close())
}

func (o *outputFlags) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return &finding.Reason{Code: finding.CodeUnwritable, Cause: fmt.Sprintf("cannot write the report: %v", err), Remedy: "give --report a file that you can write"}
}

// save writes the report file, if one is asked for.
func (o *outputFlags) save(write func(io.Writer, report.Format) error) error {
	if o.file == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content, o.fileFormat()); err != nil {
		return err
	}
	return o.unwritable(os.WriteFile(o.file, content.Bytes(), 0o666))
}

type document interface {
	Print(w io.Writer, format report.Format, layout report.Layout) error
}

// show sends a text report to the stream given, and any other to standard output.
// A person gets paths from the working directory, and a program from the top of the repository.
func show[D document](c *console, o *outputFlags, text io.Writer, top string, failures []*finding.Reason, from func(base string) D) error {
	top = cmp.Or(top, workingDir())
	var err error
	if o.isText() {
		err = from(workingDir()).Print(text, report.Text, o.layout(c, text))
	} else {
		for _, reason := range failures {
			c.fail(reason)
		}
		err = from(top).Print(c.out, report.Format(o.format), report.Layout{})
	}
	return cmp.Or(o.save(func(w io.Writer, format report.Format) error { return from(top).Print(w, format, wholeReport) }), err)
}
