package config

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Module is the configuration in one folder, as OpenTofu reads it, with overrides merged.
type Module struct {
	Dir string // Absolute, with symbolic links resolved.
	// Files includes tests, their mocks and shadowed files, since they can hold references too.
	Files []*File

	Variables map[string]*Variable
	Locals    map[string]*hclsyntax.Attribute
	Outputs   map[string]*Output
	Blocks    map[addr.Block]*Block
	Ordered   []*Block // The Blocks, in source order.
	Moved     []Moved

	RequiredCore []string
	// Backend is the backend or cloud block, or nil.
	Backend *hclsyntax.Block
	// HasProvider reports whether it configures a provider, as roots do.
	HasProvider bool
	// Providers says what providers do with a change, with what the settings add. It may be nil.
	Providers *provider.Table
}

// Block is a resource, data source or module call.
type Block struct {
	Addr   addr.Block
	File   *File
	Syntax *hclsyntax.Block
	// Body has the override files merged in.
	Body           *hclsyntax.Body
	Count, ForEach *hclsyntax.Attribute
	// Source is that of a module call, or "" if it is not a constant.
	Source string
}

// Output is an output value.
type Output struct {
	Body                 *hclsyntax.Body
	Sensitive, Ephemeral bool
}

// Moved is a moved block, with addresses relative to its module.
type Moved struct {
	From, To addr.Path
	File     *File
	Syntax   *hclsyntax.Block
}

// FileOf is the file that a range of this module lies in.
func (m *Module) FileOf(r hcl.Range) *File {
	for _, file := range m.Files {
		if file.Path == r.Filename {
			return file
		}
	}
	return nil
}

// Text is the source of one of the module's expressions, able to stand alone in native syntax.
func (m *Module) Text(e syntax.Expr) string {
	file := m.FileOf(e.Range())
	if file.JSON {
		return file.nativeText(e)
	}
	return file.Text.Text(e)
}

// TypedOutputs reports whether every output declares a type, which makes a counted call a list and not a tuple.
func (m *Module) TypedOutputs() bool {
	for _, output := range m.Outputs {
		if output.Body.Attributes["type"] == nil {
			return false
		}
	}
	return len(m.Outputs) > 0
}

// Repeat is the count or for_each argument, or nil. As in Terraform, count wins.
func (b *Block) Repeat() *hclsyntax.Attribute {
	if b.Count != nil {
		return b.Count
	}
	return b.ForEach
}

// At is where the block repeats, or else where it starts.
func (b *Block) At() finding.Location {
	if repeat := b.Repeat(); repeat != nil {
		return finding.At(repeat.SrcRange)
	}
	return finding.At(b.Syntax.TypeRange)
}

// IsMeta reports whether an argument or nested block is Terraform's own and not the provider's or module's.
func (b *Block) IsMeta(name string) bool {
	switch name {
	case "count", "for_each", "depends_on", "lifecycle":
		return true
	case "source", "version", "providers":
		return b.Addr.Mode == addr.Module
	case "provider", "provisioner", "connection":
		return b.Addr.Mode != addr.Module
	}
	return false
}

// Ignores reports whether ignore_changes covers all or part of a top-level argument,
// and returns the names of the parts; none means all of it.
func (b *Block) Ignores(argument string) (parts []string, ignored bool) {
	for _, lifecycle := range b.Body.Blocks {
		list := lifecycle.Body.Attributes["ignore_changes"]
		if lifecycle.Type != "lifecycle" || list == nil {
			continue
		}
		if hcl.ExprAsKeyword(list.Expr) == "all" {
			return nil, true
		}
		for _, item := range syntax.Children(list.Expr) {
			if quoted, _ := syntax.String(item); quoted == "*" || strings.Split(quoted, ".")[0] == argument {
				return nil, true
			}
			if t := syntax.Traversal(item); syntax.StartsWith(t, argument) {
				part := fieldAt(t, 1)
				if part == "" {
					return nil, true
				}
				parts = append(parts, part)
			}
		}
	}
	return parts, parts != nil
}

var ignoreComment = regexp.MustCompile(`(?:#|//|/\*)\s*tfmod:ignore\b[ \t:]*([^\r\n]*)`)

// Silenced reports whether a `# tfmod:ignore reason` comment stands directly above the block or in it.
func (b *Block) Silenced() (reason string, silenced bool) {
	if b.File.JSON {
		return "", false
	}
	whole := b.Syntax.Range()
	src := b.File.Src[commentStart(b.File.Src, whole.Start.Byte):whole.End.Byte]
	if !bytes.Contains(src, []byte("tfmod:ignore")) {
		return "", false
	}
	tokens, _ := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	for _, token := range tokens {
		if match := ignoreComment.FindSubmatch(token.Bytes); token.Type == hclsyntax.TokenComment && match != nil {
			return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(string(match[1])), "*/")), true
		}
	}
	return "", false
}

// Start is the offset at which the block begins, the comment directly above it included.
func (b *Block) Start() int { return commentStart(b.File.Src, b.Syntax.Range().Start.Byte) }

func commentStart(src []byte, offset int) int {
	lineStart := func(end int) int {
		for end > 0 && src[end-1] != '\n' {
			end--
		}
		if end == 0 && strings.HasPrefix(string(src[:min(3, len(src))]), "\ufeff") {
			return 3
		}
		return end
	}
	start := lineStart(offset)
	if strings.TrimSpace(string(src[start:offset])) != "" {
		return offset
	}
	for start > 0 && src[start-1] == '\n' {
		above := lineStart(start - 1)
		line := strings.TrimSpace(string(src[above:start]))
		oneLine := strings.HasPrefix(line, "/*") && strings.HasSuffix(line, "*/")
		if !oneLine && (strings.Contains(line, "*/") || !slices.ContainsFunc([]string{"#", "//"}, func(p string) bool { return strings.HasPrefix(line, p) })) {
			break
		}
		start = above
	}
	return start
}
