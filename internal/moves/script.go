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

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/statetree"
)

var (
	//go:embed script.sh.tmpl
	scriptText     string
	scriptTemplate = template.Must(template.New("script").Funcs(template.FuncMap{"quote": shellQuote, "last": lastMove}).Parse(strings.ReplaceAll(scriptText, "\r\n", "\n")))
	unsafeInName   = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func lastMove(moves []scriptMove) scriptMove { return moves[len(moves)-1] }

type script struct {
	Name, Lineage, Workspace string
	Engine, Fallback         string
	Terragrunt               bool
	Moves                    []scriptMove
	// Overlapping is set if an object goes to an address that another leaves. Addresses then do not show whether the
	// script has run, so it starts only at the Serial that it was made from. Witness is a move whose object has an id.
	Overlapping bool
	Serial      uint64
	Witness     *scriptMove
}

type scriptMove struct {
	From, To string
	// Via is where the object waits until To is free.
	Via string
	ID  string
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
		s := p.scriptFor(env)
		for _, m := range s.Moves {
			p.outcome.StateMoves = append(p.outcome.StateMoves, StateMove{s.Name, m.From, m.To})
		}
		var content bytes.Buffer
		if err := scriptTemplate.Execute(&content, s); err != nil {
			return err
		}
		if err := p.addScript(env, content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// checkScript holds a script to the rules for moved blocks, but for the objects that it takes from declared addresses.
func (p *planner) checkScript(env *environment) {
	if env.state == nil && env.Unseen == nil && !p.root.Undeployed {
		for _, m := range env.moves {
			p.object(m.block, finding.CodeNoState, "give tfmod that state, with --state or --env", "a `state mv` script is made from state, and there is none for %s", env.name())
		}
	}
	requireSerial := func(block *config.Block) {
		if env.Environment.State.Lineage == "" {
			p.object(block, finding.CodeNoState, "give tfmod the output of `state pull`", "a script that renumbers or swaps objects goes by the serial of the state, which the output of `show -json` lacks")
		}
	}
	for _, group := range env.result.Groups {
		if group.Renumbered {
			requireSerial(group.Block)
		}
	}
	statements, moveOf := slices.Clone(p.existing), map[*layout.Statement]*move{}
	for _, m := range env.moves {
		if m.fromDeclared {
			requireSerial(m.block)
			continue
		}
		statements, moveOf[&m.Statement] = append(statements, &m.Statement), m
	}
	p.checkDeclared(env, layout.NewSet(statements), moveOf)
}

// scriptFor moves each object from where it is to where it ends, pending moved blocks included:
// one of those would be blocked by the objects that the script has put at its destination.
func (p *planner) scriptFor(env *environment) script {
	s := script{
		Name: env.Environment.Name, Lineage: env.Environment.State.Lineage, Workspace: env.Environment.Workspace,
		Serial: env.Environment.State.Serial, Terragrunt: p.root.Terragrunt, Engine: "tofu", Fallback: "terraform",
	}
	if lock, _ := readIfThere(filepath.Join(p.root.Dir, ".terraform.lock.hcl")); bytes.Contains(lock, []byte(`"registry.terraform.io/`)) {
		s.Engine, s.Fallback = s.Fallback, s.Engine
	}
	if backend := p.root.Tree.Module.Backend; s.Workspace == "default" && backend != nil && (backend.Type == "cloud" || slices.Contains(backend.Labels, "remote")) {
		s.Workspace = "" // These backends name their workspace themselves.
	}
	left, ids := map[string]bool{}, map[string]int{}
	for at, leaf := range env.destinations() {
		id := publicID(leaf)
		if ids[id]++; !slices.Equal(leaf.Origin(), at) {
			via := at.WithKey(addr.StringKey(fmt.Sprintf("tfmod-%d-%d", s.Serial, len(s.Moves))))
			s.Moves = append(s.Moves, scriptMove{From: leaf.Origin().String(), To: at.String(), Via: via.String(), ID: id})
			left[leaf.Origin().String()] = true
		}
	}
	s.Overlapping = slices.ContainsFunc(s.Moves, func(m scriptMove) bool { return left[m.To] })
	if i := slices.IndexFunc(s.Moves, func(m scriptMove) bool { return m.ID != "" && ids[m.ID] == 1 }); i >= 0 {
		s.Witness = &s.Moves[i]
	}
	return s
}

// publicID is the id of an object, or empty if it may be a secret, as that of a random string is.
func publicID(leaf *statetree.Node) string {
	v, ok := leaf.Objects[0].Attribute("id")
	if !ok || v.IsMarked() || v.IsNull() || !v.IsKnown() || v.Type() != cty.String || secret.Shaped(v.AsString()) || strings.HasPrefix(leaf.Origin().Last().Block.Type, "random_") {
		return ""
	}
	return v.AsString()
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
