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

// Layout is how Text is shown. The other formats have none.
type Layout struct {
	Colour  bool
	Verbose bool // Nothing is folded or cut short.
}

// Print words the document.
func (d *Document) Print(w io.Writer, format Format, layout Layout) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		d.text(&Terminal{W: out, Colour: layout.Colour})
	case Markdown:
		d.markdown(out)
	case GitHub:
		d.annotations(out)
	case JSON:
		err = writeJSON(out, d)
	case SARIF:
		err = writeJSON(out, d.sarif())
	default:
		err = fmt.Errorf("there is no format %q", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Print words the document as Text, JSON or Markdown.
func (d *MovedDocument) Print(w io.Writer, format Format, layout Layout) error {
	out := bufio.NewWriter(w)
	switch format {
	case Text:
		d.text(&Terminal{W: out, Colour: layout.Colour})
	case Markdown:
		d.markdown(out)
	case JSON:
		if err := writeJSON(out, d); err != nil {
			return err
		}
	default:
		return fmt.Errorf("tfmod moved has no format %q", format)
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
