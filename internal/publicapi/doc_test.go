package publicapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"testing"

	"github.com/tfmod/tfmod/moved"
	"github.com/tfmod/tfmod/transform"
)

// go doc shows no fields for an alias of an internal type, so its comment has to.
func TestCommentsOfAliasesNameEveryField(t *testing.T) {
	aliases := map[string]any{
		"Inputs": transform.Inputs{}, "Variable": transform.Variable{}, "EnvironmentOptions": transform.EnvironmentOptions{}, "Location": transform.Location{}, "Reason": transform.Reason{},
		"Note": transform.Note{}, "Change": transform.Change{}, "Move": transform.Move{}, "Destroy": transform.Destroy{}, "Replacement": transform.Replacement{},
		"Environment": transform.Environment{}, "Hazard": transform.Hazard{}, "Verification": transform.Verification{},
		"Stale": moved.Stale{}, "StateMove": moved.StateMove{}, "Unresolved": moved.Unresolved{},
	}
	for _, name := range []string{"../../transform/transform.go", "../../transform/result.go", "../../moved/result.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		var comment string
		for node := range ast.Preorder(file) {
			if declaration, ok := node.(*ast.GenDecl); ok {
				comment = declaration.Doc.Text()
			}
			alias, ok := node.(*ast.TypeSpec)
			if !ok || !alias.Assign.IsValid() {
				continue
			}
			if aliases[alias.Name.Name] == nil {
				t.Fatalf("this test does not know %s", alias.Name)
			}
			for field := range reflect.TypeOf(aliases[alias.Name.Name]).Fields() {
				if field.IsExported() && !regexp.MustCompile(`\b`+field.Name+`\b`).MatchString(comment) {
					t.Errorf("the comment of %s does not name %s", alias.Name, field.Name)
				}
			}
		}
	}
}
