package prove_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/prove"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// migration is a module with a correct rewrite of it, in which «old¦new» marks each edit.
type migration struct {
	main, child string
	// key is what the rewrite is claimed to use, and variables is an object with today's inputs.
	key, variables string
}

// version takes the old (0) or the new (1) side of each edit.
func (m migration) version(side int) string {
	var text strings.Builder
	for part := range strings.SplitSeq(m.main, "»") {
		same, edit, edited := strings.Cut(part, "«")
		if text.WriteString(same); edited {
			text.WriteString(strings.Split(edit, "¦")[side])
		}
	}
	return text.String()
}

// fault spoils a correct rewrite, by putting wrong in place of right.
type fault struct {
	about, right, wrong string
	// variables replaces today's inputs, to make the fault harder to see.
	variables string
	// cause is a part of the reason that the proof must give.
	cause string
}

// check shows that the rewrite is accepted as it is, and refused with each fault.
func (m migration) check(t *testing.T, faults ...fault) {
	t.Helper()
	for _, f := range faults {
		t.Run(f.about, func(t *testing.T) {
			m, correct := m, m.version(1)
			if f.variables != "" {
				m.variables = f.variables
			}
			for block, reason := range m.refute(t, correct) {
				t.Errorf("the correct rewrite of %s is refused: %s", block.Addr, reason.Cause)
			}
			if n := strings.Count(correct, f.right); n != 1 {
				t.Fatalf("the rewrite holds %q %d times", f.right, n)
			}
			refuted := m.refute(t, strings.Replace(correct, f.right, f.wrong, 1))
			var causes []string
			for _, reason := range refuted {
				if causes = append(causes, reason.Cause); reason.At.Line == 0 || reason.Remedy == "" {
					t.Errorf("%#v lacks a line or a remedy", reason)
				}
			}
			if len(causes) == 0 {
				t.Errorf("%q is accepted", f.wrong)
			} else if !strings.Contains(strings.Join(causes, "\n"), f.cause) {
				t.Errorf("it is refused because %q, want %q", causes, f.cause)
			}
		})
	}
}

// refute runs the whole proof, with the claim that every positional block of the root has the key.
func (m migration) refute(t *testing.T, rewritten string) map[*config.Block]*finding.Reason {
	t.Helper()
	dir := matchtest.Write(t, map[string]string{"main.tf": m.version(0), "child/main.tf": m.child})
	loader := new(config.Loader)
	old, err := loader.Tree(dir, filepath.Join(dir, ".terraform"))
	if err != nil {
		t.Fatal(err)
	}
	edited, err := loader.Edited(map[string][]byte{filepath.Join(dir, "main.tf"): []byte(rewritten)}).Retree(old, nil)
	if err != nil {
		t.Fatal(err)
	}
	instances := trial.ModuleInstances{{Scope: eval.New(old, eval.Options{Variables: matchtest.Variables(t, m.variables)}).Root}}
	request, claimed := prove.Request{Old: old.Module, New: edited.Module, Instances: instances}, map[*config.Block]bool{}
	families, _ := shape.Module(old.Module, &trial.Oracle{Instances: instances}, func(*shape.Family) (*shape.Source, syntax.Expr) { return nil, nil })
	for _, family := range families {
		choice, reason := key.Choose(key.Request{
			Module: old.Module, Family: family, Members: family.Members, Instances: instances, Given: m.key,
			Sensitive: func(*config.Block, string) bool { return false },
		})
		if reason != nil {
			t.Fatal(reason)
		}
		for _, member := range family.Members {
			request.Claims, claimed[member.Block] = append(request.Claims, prove.Claim{Member: member, Key: choice}), true
		}
	}
	if len(claimed) == 0 {
		t.Fatal("no block is positional")
	}
	if refuted := prove.Module(request).Refuted; len(refuted) > 0 {
		return refuted
	}
	return prove.Dependencies(old, edited, func(block *config.Block) bool { return claimed[block] })
}
