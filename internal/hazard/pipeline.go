package hazard

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
)

// pipeline is a CI file that applies Terraform. It is read as text, since each system has its own language.
type pipeline struct {
	name string // From the top of the repository.
	text string // Without comments.
}

var pipelineFiles = []string{
	".github/workflows/*.y*ml", ".gitea/workflows/*.y*ml", ".forgejo/workflows/*.y*ml", ".gitlab-ci.yml", ".gitlab-ci/*.y*ml", ".gitlab/ci/*.y*ml",
	".circleci/config.yml", ".buildkite/*.y*ml", ".drone.yml", ".travis.yml", ".woodpecker.y*ml", ".woodpecker/*.y*ml", "Jenkinsfile*",
	"azure-pipelines*.y*ml", ".azure-pipelines/*.y*ml", "bitbucket-pipelines.yml", "buildspec*.y*ml", "cloudbuild*.y*ml",
}

// command matches a subcommand in a script, in the name of a ready-made action, or as the input of one.
func command(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)\b(terraform|tofu)( +-chdir=(\$\{\{[^}]*\}\}|\S)+)? +` + name + `\b|\b(terraform|tofu)[-/]` + name + `\b|\bcommand: *['"]?` + name + `\b`)
}

var (
	applyCommand, destroyCommand = command("apply"), command("destroy")

	// prose matches comments, names of steps, and messages.
	prose = regexp.MustCompile(`(?m)(^|[ \t])(#|// ).*$|^[ \t-]*(name|displayName|description):.*$|\becho [^;&|>\n]*$`)
	// engine keeps `command: apply` from matching other tools.
	engine = regexp.MustCompile(`(?i)terraform|tofu`)
	// Without a backend block these options are ignored, so they are no sign that state is kept.
	backendOption = regexp.MustCompile(`-backend-config.*`)
	keepsState    = regexp.MustCompile(`(?i)tfstate|terragrunt|terramate|backend[ \\]+"|backend\S*\.tf\b|override\.tf\b|-state[= ]`)
	changesFolder = regexp.MustCompile(`(?im)(working[-_]?dir(ectory)?|\bdir|\bpath|TF_ROOT)[ \t]*[:=(][ \t]*(\S+)|(-chdir=|\bcd +|\bpushd +)(\S+)`)
)

func deployingPipelines(top string) []pipeline {
	var pipelines []pipeline
	for _, pattern := range pipelineFiles {
		names, _ := fs.Glob(os.DirFS(top), pattern) // The patterns are valid, and a folder that cannot be read has no match.
		for _, name := range names {
			src, err := config.ReadFile(filepath.Join(top, name))
			if err != nil || !engine.Match(src) {
				continue
			}
			text := prose.ReplaceAllString(strings.ReplaceAll(string(src), "\r", ""), "")
			// A pipeline that also destroys is a test, and needs no state afterwards.
			if applyCommand.MatchString(text) && !destroyCommand.MatchString(text) && !keepsState.MatchString(backendOption.ReplaceAllString(text, "")) {
				pipelines = append(pipelines, pipeline{name, text})
			}
		}
	}
	return pipelines
}

// applies reports whether the pipeline works in a folder, given with slashes from the top of the repository.
func (p pipeline) applies(folder string) bool {
	if folder == "." {
		for _, match := range changesFolder.FindAllStringSubmatch(p.text, -1) {
			if path.Clean(strings.Trim(match[3]+match[5], `'")`)) != "." {
				return false
			}
		}
		return true
	}
	// The folder itself, or each of those in its parent: envs/* and envs/$name.
	spelled := regexp.QuoteMeta(folder) + `/?(["');\]]|[ \t]*(&&|,|$))`
	if parent := path.Dir(folder); parent != "." {
		spelled += "|" + regexp.QuoteMeta(parent) + `/(\$|\*/?[; \n])`
	}
	named, err := regexp.MatchString(`(?m)(^|[\s"'=(\[]|[.}A-Z]/)(`+spelled+`)|-chdir=["']?(\./)?`+regexp.QuoteMeta(folder)+`["'/]*\s`, p.text)
	return named && err == nil
}
