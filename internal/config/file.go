// Package config loads Terraform modules: their files, declarations, calls and references.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

const maxFileSize = 32 << 20

// File is one configuration or test file as a module sees it.
type File struct {
	*Content
	Name string // Within the module's folder; Path differs if it is a link.
	// Twin marks both x.tf and x.tofu. Only Terraform reads the Shadowed one.
	Twin, Shadowed bool
	Override       bool
	Test           bool
}

// Content is a parsed file. Modules that link to one file share it.
type Content struct {
	Path string // Absolute, with symbolic links resolved.
	Src  []byte
	// Text is what ranges point into: Src, and for JSON the decoded strings after it.
	Text syntax.Source
	Body *hclsyntax.Body
	JSON bool

	strings []jsonString
}

// Apply returns the file's bytes after splices into Text.
func (c *Content) Apply(splices []edit.Splice) ([]byte, error) {
	if c.JSON {
		var err error
		if splices, err = c.encodeSplices(splices); err != nil {
			return nil, err
		}
	}
	return edit.Apply(c.Src, splices)
}

// ReadFile reads a configuration or variables file, and refuses what cannot be one.
func ReadFile(path string) ([]byte, error) {
	at := finding.Location{File: path}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(path, err)
	case !info.Mode().IsRegular():
		return nil, notRegular(path)
	case info.Size() > maxFileSize:
		return nil, &finding.Reason{Code: finding.CodeLimit, Cause: fmt.Sprintf("it is larger than %d MiB", maxFileSize>>20), Remedy: "split it", At: at}
	}
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return src, nil
}

func notRegular(path string) error {
	return &finding.Reason{Code: finding.CodeLimit, Cause: "it is not a regular file", Remedy: "replace it with one", At: finding.Location{File: path}}
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	cause := err.Error()
	if strings.HasSuffix(cause, "too many links") { // EvalSymlinks has no error value for it.
		cause = "its symbolic links form a cycle"
	}
	return &finding.Reason{Code: finding.CodeUnreadable, Cause: "cannot read it: " + cause, Remedy: "check the path, its links and its permissions", At: finding.Location{File: path}}
}

// CheckText refuses, with the cause, HCL or JSON text that is not safe or not possible to parse.
// A path that ends in .json names JSON.
func CheckText(path string, src []byte) error {
	return checkText(path, src, strings.HasSuffix(path, ".json"))
}

func checkText(path string, src []byte, json bool) error {
	at := finding.Location{File: path}
	if bytes.HasPrefix(src, []byte{0xff, 0xfe}) || bytes.HasPrefix(src, []byte{0xfe, 0xff}) || bytes.IndexByte(src[:min(len(src), 4)], 0) >= 0 {
		return &finding.Reason{Code: finding.CodeSyntax, Cause: "it is saved as UTF-16, which Terraform does not read", Remedy: "save it as UTF-8", At: at}
	}
	check := syntax.CheckNesting
	if json {
		check = syntax.CheckJSONNesting
	}
	if err := check(src); err != nil {
		return &finding.Reason{Code: finding.CodeLimit, Cause: err.Error(), Remedy: "simplify or split it", At: at}
	}
	return nil
}

// CheckLineEnds names a cause that the parser does not, for HCL that failed to parse.
func CheckLineEnds(path string, src []byte) error {
	if text := bytes.TrimSpace(src); bytes.ContainsRune(text, '\n') || !bytes.ContainsRune(text, '\r') {
		return nil
	}
	return &finding.Reason{Code: finding.CodeSyntax, Cause: "its lines end in CR alone, which Terraform does not read", Remedy: "save it with LF or CRLF line ends", At: finding.Location{File: path}}
}

// SyntaxError words the first error of a parser. Its detail may quote the file, so it is left out.
func SyntaxError(path string, diags hcl.Diagnostics) error {
	for _, diag := range diags {
		if diag.Severity != hcl.DiagError {
			continue
		}
		at := finding.Location{File: path}
		if diag.Subject != nil {
			at.Line, at.Column = diag.Subject.Start.Line, diag.Subject.Start.Column
		}
		return &finding.Reason{Code: finding.CodeSyntax, Cause: "it does not parse: " + diag.Summary, Remedy: "fix the file; `tofu validate` gives the details", At: at}
	}
	return nil
}

func parseContent(path string, src []byte, json bool) (*Content, error) {
	if err := checkText(path, src, json); err != nil {
		return nil, err
	}
	content := &Content{Path: path, Src: src, Text: src, JSON: json}
	if json {
		return content, content.parseJSON("")
	}
	file, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, cmp.Or(CheckLineEnds(path, src), SyntaxError(path, diags))
	}
	content.Body = file.Body.(*hclsyntax.Body)
	return content, nil
}

// classify tells what a file name means to Terraform; stem is "" if it means nothing.
func classify(name string) (stem string, tofu, test bool) {
	if strings.HasPrefix(name, ".") {
		return "", false, false
	}
	for _, suffix := range []string{".tf", ".tf.json", ".tofu", ".tofu.json", ".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"} {
		if stem, ok := strings.CutSuffix(name, suffix); ok {
			return stem, strings.HasPrefix(suffix, ".tofu"), strings.Contains(suffix, "test")
		}
	}
	return "", false, false
}

// IsTofu reports whether only OpenTofu loads the file.
func (f *File) IsTofu() bool {
	_, tofu, _ := classify(f.Name)
	return tofu
}

// IsConfigFile reports whether Terraform or OpenTofu loads a file of this name as part of a module.
func IsConfigFile(name string) bool {
	stem, _, test := classify(name)
	return stem != "" && !test
}

// twinName is the name under which the other engine would read the file.
func twinName(name string) string {
	stem, tofu, _ := classify(name)
	if tofu {
		return stem + strings.Replace(name[len(stem):], ".tofu", ".tf", 1)
	}
	return stem + strings.Replace(name[len(stem):], ".tf", ".tofu", 1)
}
