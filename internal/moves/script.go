package moves

import (
	"bytes"
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
)

var (
	//go:embed script.sh.tmpl
	scriptText     string
	scriptTemplate = template.Must(template.New("script").Funcs(template.FuncMap{"quote": shellQuote}).Parse(strings.ReplaceAll(scriptText, "\r\n", "\n")))
	unsafeInName   = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

type script struct {
	Name, Lineage, Workspace string
	Engine, Fallback         string
	Terragrunt               bool
	Moves                    []finding.Move
}

func (p *planner) writeScripts() error {
	p.checkUnseen(nil)
	for _, env := range p.environments {
		p.checkScript(env)
	}
	if len(p.outcome.Objections) > 0 {
		return nil
	}
	for _, env := range p.environments {
		if env.state == nil || len(env.moves) == 0 {
			continue
		}
		for _, m := range env.moves {
			p.outcome.Count[m.block]++
		}
		var content bytes.Buffer
		if err := scriptTemplate.Execute(&content, p.scriptFor(env)); err != nil {
			return err
		}
		if err := p.addScript(env, content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// checkScript refuses what a second run could not tell from a first: a move onto an address that another leaves.
func (p *planner) checkScript(env *environment) {
	if env.state == nil && env.Unseen == nil && !p.root.Undeployed {
		for _, m := range env.moves {
			p.object(m.block, "no-state", "give tfmod that state, with --state or --env", "a `state mv` script is made from state, and there is none for %s", env.name())
		}
	}
	statements, moveOf := slices.Clone(p.existing), map[*layout.Statement]*move{}
	for _, m := range env.moves {
		statements, moveOf[&m.Statement] = append(statements, &m.Statement), m
	}
	p.checkDeclared(env, layout.NewSet(statements), moveOf)
}

// scriptFor moves each object from where it is to where it ends, pending moved blocks included:
// one of those would be blocked by the objects that the script has put at its destination.
func (p *planner) scriptFor(env *environment) script {
	s := script{
		Name: env.Environment.Name, Lineage: env.Environment.State.Lineage, Workspace: env.Environment.Workspace,
		Terragrunt: p.root.Terragrunt, Engine: "tofu", Fallback: "terraform",
	}
	if lock, _ := readIfThere(filepath.Join(p.root.Dir, ".terraform.lock.hcl")); bytes.Contains(lock, []byte(`"registry.terraform.io/`)) {
		s.Engine, s.Fallback = s.Fallback, s.Engine
	}
	if backend := p.root.Tree.Module.Backend; s.Workspace == "default" && backend != nil && (backend.Type == "cloud" || slices.Contains(backend.Labels, "remote")) {
		s.Workspace = "" // These backends name their workspace themselves.
	}
	for at, leaf := range env.destinations() {
		if origin := leaf.Origin(); !slices.Equal(origin, at) {
			s.Moves = append(s.Moves, finding.Move{From: origin.String(), To: at.String()})
		}
	}
	return s
}

// addScript never overwrites another script, which may not have been run yet.
func (p *planner) addScript(env *environment, content []byte) error {
	stem := filepath.Join(p.root.Dir, "tfmod-state-mv-"+unsafeInName.ReplaceAllString(env.Environment.Name, "_"))
	for n, path := 2, stem+".sh"; ; n, path = n+1, fmt.Sprintf("%s-%d.sh", stem, n) {
		old, err := readIfThere(path)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(p.outcome.Scripts, func(other string) bool { return strings.EqualFold(other, path) }) || old != nil && !bytes.Equal(old, content) {
			continue
		}
		if p.outcome.Scripts = append(p.outcome.Scripts, path); old == nil {
			p.outcome.Changes = append(p.outcome.Changes, edit.Change{Path: path, New: content, Executable: true})
		}
		return nil
	}
}
