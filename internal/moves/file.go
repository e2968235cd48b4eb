package moves

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/layout"
)

// The blocks between these comments are tfmod's own. Later releases look for the same words.
const (
	beginMark = "# tfmod:moves begin"
	endMark   = "# tfmod:moves end"
	advice    = "# Keep these until every environment has applied them.\n# To revert after an apply, run `tfmod moved --reverse` first.\n"
)

// ownAmong finds the statements that tfmod wrote. Those of one file are in source order.
func ownAmong(statements []*layout.Statement) map[*layout.Statement]bool {
	own := map[*layout.Statement]bool{}
	var file *config.File
	read, inside := 0, false
	for _, s := range statements {
		if len(s.Module) > 0 || s.Source.File.JSON {
			continue
		}
		if s.Source.File != file {
			file, read, inside = s.Source.File, 0, false
		}
		between := file.Src[read:s.Source.Syntax.TypeRange.Start.Byte]
		if begin, end := bytes.LastIndex(between, []byte(beginMark)), bytes.LastIndex(between, []byte(endMark)); begin != end {
			inside = begin > end
		}
		read, own[s] = s.Source.Syntax.Range().End.Byte, inside
	}
	return own
}

// readIfThere gives nil for a file that does not exist.
func readIfThere(path string) ([]byte, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return config.ReadFile(path)
}

func (p *planner) writeMovesFile(moves []*move) error {
	changes := p.deleteObsolete()
	if len(moves) > 0 {
		path, err := p.root.MovesFile()
		if err != nil {
			return err
		}
		hook, err := p.root.MovesHook()
		if err != nil {
			return err
		}
		if hook != nil {
			changes[hook.Path] = *hook
		}
		change, edited := changes[path]
		if !edited {
			change.Path = path
			if change.Old, err = readIfThere(path); err != nil {
				return err
			}
			change.New = change.Old
		}
		if p.options.Current != nil {
			if current := p.options.Current(path); current != nil {
				change.New = current
			}
		}
		change.New = appendMoves(change.New, moves, p.lineEnd(change.New))
		changes[path], p.outcome.MovesFile = change, path
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		p.outcome.Changes = append(p.outcome.Changes, changes[path])
	}
	return nil
}

// deleteObsolete removes each block with its line end and the blank line after it.
func (p *planner) deleteObsolete() map[string]edit.Change {
	changes, copied := map[string]edit.Change{}, map[string]int{}
	for _, statement := range p.existing {
		if !p.obsolete[statement] {
			continue
		}
		file, at := statement.Source.File, statement.Source.Syntax.Range()
		rest := file.Src[at.End.Byte:]
		for range 2 {
			if line, after, _ := bytes.Cut(rest, []byte("\n")); len(bytes.TrimSpace(line)) == 0 {
				rest = after
			}
		}
		kept := changes[file.Path].New
		kept = append(kept, file.Src[copied[file.Path]:at.Start.Byte]...)
		changes[file.Path], copied[file.Path] = edit.Change{Path: file.Path, Old: file.Src, New: kept}, len(file.Src)-len(rest)
	}
	for path, change := range changes {
		change.New = append(change.New, change.Old[copied[path]:]...)
		changes[path] = change
	}
	return changes
}

// lineEnd is that of a file, or for a new one that of the root's other files.
func (p *planner) lineEnd(src []byte) string {
	if files := p.root.Tree.Module.Files; !bytes.Contains(src, []byte("\n")) && len(files) > 0 {
		src = files[0].Src
	}
	if 2*bytes.Count(src, []byte("\r\n")) > bytes.Count(src, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

// appendMoves adds to tfmod's own section if the file ends with one, and otherwise starts one.
func appendMoves(src []byte, moves []*move, lineEnd string) []byte {
	var added bytes.Buffer
	trimmed := bytes.TrimSpace(bytes.TrimPrefix(src, []byte("\ufeff")))
	if bytes.HasSuffix(trimmed, []byte("\n"+endMark)) {
		src = src[:bytes.LastIndex(src, []byte(endMark))]
	} else {
		switch {
		case len(trimmed) == 0:
		case !bytes.HasSuffix(src, []byte("\n")):
			added.WriteString("\n\n")
		case !bytes.HasSuffix(src, []byte("\n"+lineEnd)):
			added.WriteString("\n")
		}
		added.WriteString(beginMark + "\n" + advice + "\n")
	}
	for _, m := range moves {
		writeBlock(&added, m.From, m.To)
		added.WriteString("\n")
	}
	added.WriteString(endMark + "\n")
	return slices.Concat(src, bytes.ReplaceAll(added.Bytes(), []byte("\n"), []byte(lineEnd)))
}

// blockFrame is a formatted moved block, split at its two addresses. Formatting each block anew would take most of a large run.
var blockFrame = sync.OnceValue(func() []string {
	const address = "ADDRESS"
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("moved", nil).Body()
	body.SetAttributeRaw("from", hclwrite.TokensForIdentifier(address))
	body.SetAttributeRaw("to", hclwrite.TokensForIdentifier(address))
	return strings.Split(string(file.Bytes()), address)
})

func writeBlock(out *bytes.Buffer, from, to addr.Path) {
	frame := blockFrame()
	out.WriteString(frame[0] + from.String() + frame[1] + to.String() + frame[2])
}
