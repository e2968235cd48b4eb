package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

// settingsFile is the name of the optional file of settings.
const settingsFile = ".tfmod.hcl"

const settingsVersion = 1

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Settings is what the settings files of a project say, merged.
type Settings struct {
	// Keys and Skip are as in Project.
	Keys map[string]string
	Skip []string
	// Providers has what the files add to the provider table.
	Providers provider.Table

	absent, undeployed []paths.Pattern
	environments       []declaration

	top      string
	confined bool
	read     func(path string) ([]byte, error)
	visited  map[string]bool
}

type settingsSchema struct {
	Version      int                 `hcl:"version"`
	Absent       []string            `hcl:"absent,optional"`
	Undeployed   []string            `hcl:"undeployed,optional"`
	Skip         []string            `hcl:"skip,optional"`
	Keys         map[string]string   `hcl:"keys,optional"`
	Environments []environmentSchema `hcl:"environment,block"`
	Resources    []resourceSchema    `hcl:"resource,block"`
	DataSources  []dataSchema        `hcl:"data,block"`
}

type environmentSchema struct {
	Name          string    `hcl:"name,label"`
	Root          string    `hcl:"root,optional"`
	Workspace     string    `hcl:"workspace,optional"`
	State         string    `hcl:"state,optional"`
	VarFiles      []string  `hcl:"var_files,optional"`
	BackendConfig []string  `hcl:"backend_config,optional"`
	Range         hcl.Range `hcl:",def_range"`
}

// readDownTo reads the files from the top to dir, each once, so that a nearer one wins.
func (s *Settings) readDownTo(dir string) error {
	if s.visited == nil {
		s.visited, s.Keys = map[string]bool{}, map[string]string{}
	}
	if s.visited[dir] {
		return nil
	}
	s.visited[dir] = true
	if dir != s.top && paths.Within(s.top, dir) {
		if err := s.readDownTo(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	if path := filepath.Join(dir, settingsFile); paths.Exists(path) {
		return s.readFile(path)
	}
	return nil
}

func invalidSettings(where finding.Location, remedy, format string, args ...any) error {
	return &finding.Reason{Code: finding.CodeSettings, Cause: fmt.Sprintf(format, args...), Remedy: remedy, At: where}
}

func (s *Settings) readFile(path string) error {
	if s.confined && !paths.Within(s.top, paths.Resolve("", path)) {
		return invalidSettings(at(path), "replace the link with a file", "it links to a file outside the repository")
	}
	src, err := s.read(path)
	if err != nil {
		return err
	}
	// People write this file, and no engine reads it, so any line end will do.
	body, err := config.ParseBody(path, []byte(lineEnds.Replace(string(src))))
	if err != nil {
		return err
	}
	// The version comes first: a later one explains every unknown setting.
	version := body.Attributes["version"]
	if version == nil {
		return invalidSettings(at(path), fmt.Sprintf("add `version = %d`", settingsVersion), "it has no version")
	}
	if !syntax.IsInt(version.Expr, settingsVersion) {
		return invalidSettings(finding.At(version.SrcRange), "correct it, or upgrade tfmod", "this tfmod reads only version %d of the settings", settingsVersion)
	}
	var file settingsSchema
	if diags := gohcl.DecodeBody(body, nil, &file); diags.HasErrors() {
		first := slices.MinFunc(diags, func(a, b *hcl.Diagnostic) int { return a.Subject.Start.Byte - b.Subject.Start.Byte })
		return invalidSettings(finding.At(*first.Subject),
			"the settings are version, absent, undeployed, keys, skip, environment blocks with root, workspace, state, var_files and backend_config, "+
				"resource blocks with replaces, in_place, sensitive and sets, and data blocks with sensitive and sets",
			"%s", strings.TrimRight(first.Detail, "."))
	}
	return s.merge(filepath.Dir(path), file, body)
}

func (s *Settings) merge(dir string, file settingsSchema, body *hclsyntax.Body) error {
	for _, text := range file.Absent {
		s.absent = append(s.absent, paths.Pattern{Base: dir, Text: text, Scoped: true})
	}
	for _, text := range file.Undeployed {
		s.undeployed = append(s.undeployed, paths.Pattern{Base: dir, Text: text, Scoped: true})
	}
	for _, text := range file.Skip {
		address, err := qualify(dir, text, body.Attributes["skip"])
		if err != nil {
			return err
		}
		s.Skip = append(s.Skip, address)
	}
	for text, key := range file.Keys {
		address, err := qualify(dir, text, body.Attributes["keys"])
		if err != nil {
			return err
		}
		if _, err := syntax.Parse(key); err != nil {
			return invalidSettings(finding.At(body.Attributes["keys"].SrcRange), `write one such as "item.name"`, "the key for %q is not an expression", text)
		}
		s.Keys[address] = key
	}
	for _, e := range file.Environments {
		if e.State == "-" {
			return invalidSettings(finding.At(e.Range), "name a file", "only --state can read standard input")
		}
		d := declare(EnvironmentOptions{e.Name, e.Root, e.Workspace, e.State, e.VarFiles, e.BackendConfig}, dir, dir)
		d.at = finding.At(e.Range)
		s.environments = append(s.environments, d)
	}
	return s.addTypes(file)
}

// qualify checks "ADDRESS" or "FOLDER:ADDRESS", and makes the folder absolute.
func qualify(dir, text string, setting *hclsyntax.Attribute) (string, error) {
	prefix, address := "", text
	if i := strings.LastIndexByte(text, ':'); i >= 0 {
		folder := paths.Resolve(dir, text[:i])
		if !paths.Exists(folder) {
			return "", invalidSettings(finding.At(setting.SrcRange), "give the module's folder from where this file is", "the folder of %q does not exist", text)
		}
		prefix, address = folder+":", text[i+1:]
	}
	if path, err := addr.Parse(address); err != nil || len(path) == 0 {
		return "", invalidSettings(finding.At(setting.SrcRange), "write one such as aws_subnet.public or modules/vpc:aws_subnet.public", "%q is not the address of a block", text)
	}
	return prefix + address, nil
}
