package transform

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"regexp"
	"testing"
)

// go doc shows no fields for an alias of an internal type, so its comment has to.
func TestCommentsOfAliasesNameEveryField(t *testing.T) {
	aliases := map[string]any{
		"Inputs": Inputs{}, "Variable": Variable{}, "EnvironmentOptions": EnvironmentOptions{}, "Location": Location{}, "Reason": Reason{},
		"Note": Note{}, "Change": Change{}, "Move": Move{}, "Destroy": Destroy{}, "Replacement": Replacement{},
		"Environment": Environment{}, "Hazard": Hazard{}, "Verification": Verification{},
	}
	for _, name := range []string{"transform.go", "result.go"} {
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
