package hclgen

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
)

// Edits collects changes to the files of a module. Each attribute can be set once.
type Edits struct {
	printer
	splices map[*config.File][]edit.Splice
}

// NewEdits starts with no change.
func NewEdits(module *config.Module) *Edits {
	return &Edits{printer{module}, map[*config.File][]edit.Splice{}}
}

// Set gives an attribute another name or value. Comments in what is replaced move above it.
func (e *Edits) Set(attribute *hclsyntax.Attribute, name string, value Expr) {
	file := e.module.FileOf(attribute.SrcRange)
	var splices []edit.Splice
	grown := 0
	if name != attribute.Name {
		// The padding keeps the equals sign in its column, as far as it goes.
		span := attribute.NameRange
		if padding := file.Src[span.End.Byte:attribute.EqualsRange.Start.Byte]; len(bytes.Trim(padding, " ")) == 0 {
			span.End.Byte += max(0, min(len(name)-len(attribute.Name), len(padding)-1))
		}
		splices, grown = append(splices, over(span, name)), len(name)-(span.End.Byte-span.Start.Byte)
	}
	splices = append(splices, e.inPlace(replacing(attribute.Expr, value), Unwrap(value), !file.JSON, grown)...)
	if name != attribute.Name && slices.ContainsFunc(splices, func(s edit.Splice) bool { return strings.Contains(s.Text, "\n") }) {
		splices = append(splices, spaceBelow(file, attribute)...)
	}
	e.splices[file] = append(append(e.splices[file], rescueComments(file, attribute, splices)...), splices...)
}

// spaceBelow sets an attribute apart from one that follows on the next line.
func spaceBelow(file *config.File, attribute *hclsyntax.Attribute) []edit.Splice {
	end := attribute.SrcRange.End.Byte
	rest, below, _ := bytes.Cut(file.Src[end:], []byte("\n"))
	next, _, _ := bytes.Cut(below, []byte("\n"))
	if next = bytes.TrimSpace(next); len(next) == 0 || next[0] == '}' || bytes.ContainsAny(rest, "}*") {
		return nil
	}
	return []edit.Splice{{Start: end + len(rest) + 1, End: end + len(rest) + 1, Text: "\n"}}
}

// Delete removes text.
func (e *Edits) Delete(span hcl.Range) {
	file := e.module.FileOf(span)
	e.splices[file] = append(e.splices[file], over(span, ""))
}

// AddAbove puts blocks before a declaration and its comment.
func (e *Edits) AddAbove(declared *config.Block, blocks ...Block) {
	e.insert(declared.File, declared.Start(), NewFile(e.module, nil, blocks...)+"\n")
}

// Append puts blocks at the end of a file.
func (e *Edits) Append(file *config.File, blocks ...Block) {
	separator := "\n"
	if len(file.Src) > 0 && file.Src[len(file.Src)-1] != '\n' {
		separator = "\n\n"
	}
	e.insert(file, len(file.Src), separator+NewFile(e.module, nil, blocks...))
}

// AddTo puts attributes and blocks at the end of a written block, which must span several lines.
func (e *Edits) AddTo(written *hclsyntax.Block, attributes []Attribute, blocks ...Block) {
	file, end := e.module.FileOf(written.CloseBraceRange), written.CloseBraceRange.Start.Byte
	indent, _ := indentAt(file.Src, end)
	e.insert(file, end-len(indent), "\n"+e.body(attributes, blocks, indent+"  "))
}

func (e *Edits) insert(file *config.File, at int, text string) {
	e.splices[file] = append(e.splices[file], edit.Splice{Start: at, End: at, Text: text})
}

// NewFile prints attributes, as in a var file, and blocks.
func NewFile(module *config.Module, attributes []Attribute, blocks ...Block) string {
	return string(hclwrite.Format([]byte(printer{module}.body(attributes, blocks, ""))))
}

// Files gives the new content of each changed file, by its real path. An error is a fault of tfmod.
func (e *Edits) Files() (map[string][]byte, error) {
	files := map[string][]byte{}
	for file, splices := range e.splices {
		if len(splices) == 0 {
			continue
		}
		src, err := apply(file, splices)
		if err != nil {
			return nil, err
		}
		files[file.Path] = src
	}
	return files, nil
}

// apply edits a file block by block. A block that was formatted is formatted again; any other keeps its layout.
func apply(file *config.File, splices []edit.Splice) ([]byte, error) {
	if file.JSON {
		return file.Apply(splices)
	}
	// In a file with mixed line ends, copied text keeps its own.
	lines := bytes.Count(file.Src, []byte("\n"))
	onlyCRLF := lines > 0 && bytes.Count(file.Src, []byte("\r\n")) == lines
	var whole []edit.Splice
	inner := map[*hclsyntax.Block][]edit.Splice{}
	for _, splice := range splices {
		if onlyCRLF {
			splice.Text = strings.ReplaceAll(strings.ReplaceAll(splice.Text, "\r\n", "\n"), "\n", "\r\n")
		}
		if block := enclosing(file, splice); block != nil {
			start := block.Range().Start.Byte
			inner[block] = append(inner[block], edit.Splice{Start: splice.Start - start, End: splice.End - start, Text: splice.Text})
		} else {
			whole = append(whole, splice)
		}
	}
	for block, edits := range inner {
		old := block.Range().SliceBytes(file.Src)
		edited, err := edit.Apply(old, edits)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(hclwrite.Format(old), old) {
			edited = hclwrite.Format(edited)
		}
		whole = append(whole, over(block.Range(), string(edited)))
	}
	return file.Apply(whole)
}

func enclosing(file *config.File, splice edit.Splice) *hclsyntax.Block {
	blocks := file.Body.Blocks
	after, _ := slices.BinarySearchFunc(blocks, splice.Start, func(b *hclsyntax.Block, at int) int { return cmp.Compare(b.Range().Start.Byte, at) })
	if after > 0 && splice.End < blocks[after-1].Range().End.Byte {
		return blocks[after-1]
	}
	return nil
}
