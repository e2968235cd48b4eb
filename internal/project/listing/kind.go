package listing

import (
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
)

// kind is what a file is, by its name.
type kind int

const (
	irrelevant kind = iota
	configFile
	testFile
	componentFile
	unitFile
	stackFile
	settingsFile
	backendFile
	varFile
)

func kindOf(dir, name string) kind {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".hcl")
	switch {
	case config.IsConfigFile(name):
		return configFile
	case config.IsTestFile(name):
		return testFile
	case stem != name && (strings.HasSuffix(stem, ".tfcomponent") || strings.HasSuffix(stem, ".tfstack")):
		return componentFile
	case name == "terragrunt.hcl" || name == "terragrunt.hcl.json":
		return unitFile
	case name == "terragrunt.stack.hcl":
		return stackFile
	case name == ".tfmod.hcl":
		return settingsFile
	case isBackendFile(dir, name):
		return backendFile
	case strings.HasSuffix(stem, ".tfvars") && !strings.HasSuffix(name, ".hcl"):
		return varFile
	}
	return irrelevant
}

// isBackendFile goes by the usual names of the files that -backend-config takes.
func isBackendFile(dir, name string) bool {
	switch filepath.Ext(name) {
	case ".tfbackend", ".backend":
		return true
	case ".hcl", ".conf", ".config", ".cfg", ".tfvars":
		return !config.IsAutomaticVarFile(name) && (strings.Contains(name, "backend") || strings.HasPrefix(filepath.Base(dir), "backend"))
	}
	return false
}
