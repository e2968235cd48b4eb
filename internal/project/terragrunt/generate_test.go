package terragrunt

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
)

func TestOnlyAStackThatFillsANewFolderIsGenerated(t *testing.T) {
	const stack, other = "dev/" + stackFile, "prod/" + stackFile
	for name, test := range map[string]struct {
		files        map[string]string
		link, target string
		want         bool
	}{
		"new":           {files: map[string]string{stack: "", other: "", "dev/" + stackDir + "/.gitignore": "*"}, want: true},
		"generated":     {files: map[string]string{stack: "", "dev/" + stackDir + "/terraform.tfstate": ""}},
		"beside":        {files: map[string]string{stack: "unit \"a\" { no_dot_terragrunt_stack = true }"}},
		"including":     {files: map[string]string{stack: "# Shared.\ninclude \"a\" {}"}},
		"above another": {files: map[string]string{stack: "", "dev/node_modules/" + stackFile: ""}},
		"linked file":   {files: map[string]string{"dev/x": "", other: ""}, link: stack, target: "../" + other},
		"linked folder": {files: map[string]string{stack: "", other: ""}, link: "dev/prod", target: "../prod"},
	} {
		dir := t.TempDir()
		enginetest.Write(t, dir, test.files)
		if test.link != "" {
			if err := os.Symlink(test.target, filepath.Join(dir, test.link)); err != nil {
				t.Fatal(err)
			}
		}
		if MayGenerate(filepath.Join(dir, stack)) != test.want {
			t.Errorf("%s: want %v", name, test.want)
		}
	}
}
