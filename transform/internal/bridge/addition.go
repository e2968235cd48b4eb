package bridge

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// addition is a new variable, output, or argument of a module call.
type addition struct {
	module *config.Module
	file   *config.File
	name   string

	// block is set for a variable or an output, which stands after the one that it has the keys of.
	block *hclgen.Block
	after *hclsyntax.Block
	// callers has the folders of the modules that could read an output.
	callers []string

	// call is set for an argument.
	call     *config.Block
	argument hclgen.Attribute
	variable *addition
}

func union(a, b []*addition) []*addition {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(one *addition) bool { return slices.Contains(a, one) }))
}

const (
	keysSuffix  = "_keys"
	byKeySuffix = "_by_key"
)

// describe starts the description of an addition, by which a later run knows it.
func describe(list, suffix string) string {
	if suffix == byKeySuffix {
		return "The items of " + list + ", by key."
	}
	return "A key for each item of " + list + ", in the same order."
}

// companion is the name of the variable or output beside a list. It exists if an earlier run has added it.
func companion(module *config.Module, kind, list, suffix string) (name string, exists bool) {
	var others []string
	for _, file := range module.Files {
		for _, block := range file.Body.Blocks {
			if block.Type != kind || len(block.Labels) != 1 || file.Test {
				continue
			}
			if others = append(others, block.Labels[0]); strings.HasPrefix(descriptionOf(block.Body), describe(list, suffix)) {
				return block.Labels[0], true
			}
		}
	}
	name = keysName(list)
	if suffix != keysSuffix || strings.Contains(list, ".") ||
		slices.ContainsFunc(others, func(other string) bool { return other == name || other != list && keysName(other) == name }) {
		name = strings.ReplaceAll(list, ".", "_") + suffix
	}
	return syntax.FreshName(name, func(name string) bool { return slices.Contains(others, name) }), false
}

// keysName says what the keys are of: subnet_keys for subnet_ids; but user_names, since a user's keys are something else.
func keysName(list string) string {
	thing := hclgen.Singular(identifiers.ReplaceAllString(list, ""))
	if keyHolders.MatchString(thing) {
		return thing + "_names"
	}
	return strings.TrimPrefix(thing+keysSuffix, "_")
}

var (
	identifiers = regexp.MustCompile(`(^|_)(ids|arns|names|self_links)$`)
	keyHolders  = regexp.MustCompile(`(^|_)(access|account|api|cert|certificate|key|kms|license|private|public|secret|ssh|user)$`)
)

// KeysName is that of the variable or output with the keys of a list, whether it exists or is to be added.
func KeysName(module *config.Module, kind, list string) string {
	name, exists := companion(module, kind, list, keysSuffix)
	own := strings.ReplaceAll(list, ".", "_") + keysSuffix // An author's, which lacks the description.
	if _, declared := declarationOf(module, kind, own); declared != nil && !exists {
		return own
	}
	return name
}

// IsPaired reports whether an output holds a list that has its keys beside it, or holds those. None can change alone.
func IsPaired(module *config.Module, output string) bool {
	for name, declared := range module.Outputs {
		if m := described.FindStringSubmatch(descriptionOf(declared.Body)); m != nil && (output == name || output == m[1]+m[2]) {
			return true
		}
	}
	return false
}

func descriptionOf(body *hclsyntax.Body) (text string) {
	if description := body.Attributes["description"]; description != nil {
		text, _ = syntax.String(description.Expr)
	}
	return text
}

// described matches what describe says, and takes the name of the variable or output.
var described = regexp.MustCompile(`^(?:The items of ([\w-]+)\S*, by key|A key for each item of ([\w-]+)\S*, in the same order)\.`)

func declarationOf(module *config.Module, kind, name string) (*config.File, *hclsyntax.Block) {
	for _, file := range module.Files {
		for _, block := range file.Body.Blocks {
			if !file.Override && !file.Test && block.Type == kind && slices.Equal(block.Labels, []string{name}) {
				return file, block
			}
		}
	}
	return nil, nil
}

// mayEdit reports whether a file is the module's own, and every engine reads it.
func (t *tracer) mayEdit(module *config.Module, file *config.File) bool {
	return !file.JSON && !file.Twin && t.owners[file.Path] == 1 && file.Path == filepath.Join(module.Dir, file.Name) &&
		!slices.ContainsFunc(t.reached[module], func(r reach) bool { return r.ReadOnly }) && !t.Closed(module)
}

// write puts the additions into their files. They are whole lines set apart by an empty one, so no other line changes.
func (p *Plan) write() error {
	p.Files, p.originals = map[string][]byte{}, map[string][]byte{}
	edits := map[*config.Module]*hclgen.Edits{}
	arguments := map[*config.Block][]hclgen.Attribute{}
	for _, a := range p.additions {
		arguments[a.call] = append(arguments[a.call], a.argument)
	}
	for _, a := range p.additions {
		if edits[a.module] == nil {
			edits[a.module] = hclgen.NewEdits(a.module)
		}
		p.originals[a.file.Path] = a.file.Src
		if a.call != nil {
			if all := arguments[a.call]; all[0].Name == a.name {
				edits[a.module].AddTo(a.call.Syntax, all)
			}
		} else {
			edits[a.module].AddBelow(a.after, *a.block)
		}
	}
	for _, e := range edits {
		files, err := e.Files()
		if err != nil {
			return err
		}
		maps.Copy(p.Files, files)
	}
	return nil
}
