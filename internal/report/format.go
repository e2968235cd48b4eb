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

// Write words the document. Only Text has colour.
func (d *Document) Write(w io.Writer, format Format, colour bool) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case Text:
		d.text(&Terminal{out, colour})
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

// writeJSON writes a value in the style of all JSON reports.
func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
