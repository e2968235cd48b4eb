package terragrunt

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// HookName is the label of the generate block through which a unit of a stack gets its moves.
const HookName = "tfmod_moves"

const (
	movesDir    = "tfmod-moves"
	movesSuffix = ".moved.hcl"
)

// A generated folder is not committed, and its template serves many units. So each finds its moves by its own path.
const hook = `# Each unit of a stack has its own moved blocks, in ` + movesDir + `/ beside the stack's file.
generate "` + HookName + `" {
  path      = "tfmod-stack-moved.tf"
  if_exists = "overwrite"
  contents  = try(file("${replace(get_terragrunt_dir(), "` + stackDir + `", "` + movesDir + `")}` + movesSuffix + `"), "")
}
`

func withoutHook(src []byte) string {
	return strings.TrimSpace(strings.Replace(strings.ReplaceAll(string(src), "\r\n", "\n"), hook, "", 1))
}

// MovesFile is where a unit of a stack keeps its moves.
func (u *Unit) MovesFile() string { return strings.ReplaceAll(u.Dir, stackDir, movesDir) + movesSuffix }

// Hook is the change to its template that makes a unit of a stack load MovesFile. It is nil if the unit does so already.
func (u *Unit) Hook(read func(path string) ([]byte, error)) (*edit.Change, error) {
	hooked := func(body *hclsyntax.Body) bool {
		return slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "generate" && slices.Contains(b.Labels, HookName) })
	}
	if slices.ContainsFunc(u.bodies[:max(len(u.bodies)-1, 0)], hooked) || u.Template == "" && slices.ContainsFunc(u.bodies, hooked) {
		return nil, nil
	}
	if u.Template == "" {
		return nil, &finding.Reason{
			Code: finding.CodeStack, Cause: "this unit of a stack comes from a template outside the repository, which loads no moved blocks",
			Remedy: fmt.Sprintf("add the generate block %q from docs/environments.md to that template, or to a file that it includes", HookName), At: finding.Location{File: u.Dir},
		}
	}
	path := paths.Resolve(u.Template, unitFile)
	src, err := read(path)
	if err != nil {
		return nil, err
	}
	body, err := config.ParseBody(path, src)
	if err != nil || hooked(body) {
		return nil, err
	}
	added := "\n" + hook
	if !bytes.HasSuffix(src, []byte("\n")) {
		added = "\n" + added
	}
	if bytes.Contains(src, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return &edit.Change{Path: path, Old: src, New: slices.Concat(src, []byte(added))}, nil
}
