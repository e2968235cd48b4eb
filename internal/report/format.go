package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
)

// Format is a way to word a Document.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
)

// The commands that have a report.
const (
	CommandMigrate = "migrate"
	CommandMoved   = "moved"
	CommandScan    = "scan"
)

// Layout is how Text is shown. The other formats have none.
type Layout struct {
	Colour  bool
	Width   int  // Zero wraps no line.
	Verbose bool // Nothing is folded or cut short.
	// WriteCommand is the command line that makes the changes of a dry run. It may be empty.
	WriteCommand string
}

// wording is a report that a person can read.
type wording interface {
	text(*Terminal)
	markdown(*page)
}

// Print words the document in any format.
func (d *Document) Print(w io.Writer, format Format, layout Layout) error {
	switch format {
	case SARIF:
		return writeJSON(w, d.sarif())
	case GitHub:
		out := bufio.NewWriter(w)
		d.annotations(out)
		return out.Flush()
	}
	return printReport(w, d, format, layout)
}

// Print words the document as Text, JSON or Markdown.
func (d *MovedDocument) Print(w io.Writer, format Format, layout Layout) error {
	return printReport(w, d, format, layout)
}

// Print words the summary as Text, JSON or Markdown.
func (f *Fleet) Print(w io.Writer, format Format, layout Layout) error {
	return printReport(w, f, format, layout)
}

func printReport(w io.Writer, report wording, format Format, layout Layout) error {
	out := bufio.NewWriter(w)
	switch format {
	case Text:
		fitScreen(out, layout, report.text)
	case Markdown:
		fitPage(out, report.markdown)
	case JSON:
		return writeJSON(w, report)
	default:
		return fmt.Errorf("this report has no format %q", format)
	}
	return out.Flush()
}

// writeJSON writes a value in the style of all JSON reports.
func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
