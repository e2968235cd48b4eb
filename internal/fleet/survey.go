package fleet

import (
	"context"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
)

// survey is what the other repositories need to know of one.
type survey struct {
	HasConfig bool
	// Identities are the names under which a git source can reach it.
	Identities []string
	Calls      []call
}

// call is a use of a module by git source.
type call struct {
	Repository string // An identity.
	Folder     string // The module's, from the top of that repository; anyFolder if it is computed.
	Caller     string // The calling folder, as reports name it.
}

const anyFolder = "*"

// The survey reads text and does not parse, so that it also sees the calls in a broken file.
var (
	commentLine = regexp.MustCompile(`(?m)^[ \t]*(?:#|//).*$`)
	sourceValue = regexp.MustCompile(`\bsource"?\s*[=:]\s*"([^"\n]*)`)
	// Terragrunt often builds a source from a string in another file.
	anyString  = regexp.MustCompile(`"((?:git::|git@|github\.com/|bitbucket\.org/)[^"\n]*)`)
	hostedPath = regexp.MustCompile(`^((?:github\.com|bitbucket\.org|gitlab\.com)/[^/]+/[^/]+)(.*)`)
)

func surveyOf(ctx context.Context, t target, settings Settings) (survey, error) {
	if !paths.IsDir(t.Dir) {
		return survey{}, &finding.Reason{Code: finding.CodeNotAFolder, Cause: "there is no such folder as " + t.Dir, Remedy: "check the list"}
	}
	var s survey
	eachSource(t.Dir, settings.Out, func(dir, source string) {
		s.HasConfig = true
		c, ok := parseSource(source)
		if !ok {
			return
		}
		folder, _ := filepath.Rel(t.Dir, dir)
		if c.Caller = path.Join(t.Name, filepath.ToSlash(folder)); !slices.Contains(s.Calls, c) {
			s.Calls = append(s.Calls, c)
		}
	})
	if settings.Command != report.CommandMigrate {
		return survey{HasConfig: s.HasConfig}, nil // Only a rewrite can harm a caller.
	}
	var err error
	s.Identities, err = identities(ctx, t)
	return s, err
}

// eachSource visits every module source below dir, and "" for each file of configuration.
func eachSource(dir, out string, visit func(dir, source string)) {
	walkFiles(dir, out, func(file string, entry fs.DirEntry) {
		terragrunt := strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".hcl") && !strings.HasPrefix(entry.Name(), ".")
		if !terragrunt && !config.IsConfigFile(entry.Name()) {
			return
		}
		if !terragrunt || strings.HasPrefix(entry.Name(), "terragrunt.") {
			visit(filepath.Dir(file), "")
		}
		src, _ := config.ReadFile(file) // The migration reports what cannot be read.
		text := string(src)
		if !strings.Contains(text, "source") && !terragrunt {
			return
		}
		text = commentLine.ReplaceAllString(text, "")
		for _, match := range sourceValue.FindAllStringSubmatch(text, -1) {
			visit(filepath.Dir(file), match[1])
		}
		for _, match := range anyString.FindAllStringSubmatch(text, -1) {
			if c, ok := parseSource(match[1]); ok && terragrunt && c.Folder == "." {
				visit(filepath.Dir(file), strings.SplitN(match[1], "?", 2)[0]+"//${}")
			} else if ok && terragrunt {
				visit(filepath.Dir(file), match[1])
			}
		}
	})
}

// parseSource reads the forms of git source that Terraform knows.
func parseSource(source string) (call, bool) {
	source, forced := strings.CutPrefix(source, "git::")
	source, _, _ = strings.Cut(source, "?")
	start := 0
	if i := strings.Index(source, "://"); i >= 0 {
		start = i + len("://")
	}
	rest, folder, _ := strings.Cut(source[start:], "//")
	repository := source[:start] + rest
	hosted := hostedPath.FindStringSubmatch(source)
	switch {
	case hosted != nil && folder == "":
		repository, folder = hosted[1], hosted[2]
	case hosted == nil && !forced && (!gitURL.MatchString(source) || start > 0 && !strings.HasSuffix(repository, ".git")):
		return call{}, false
	}
	if folder = path.Clean("./" + folder); strings.ContainsAny(folder, "$*") {
		folder = anyFolder
	}
	return call{Repository: identity(repository), Folder: folder}, true
}

// identity is the same for the ways to address one repository. It goes by owner and name
// alone, since hosts have aliases: a caller too many only leaves a block.
func identity(address string) string {
	address = strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	if local, _ := strings.CutPrefix(address, "file://"); filepath.IsAbs(local) {
		address = filepath.ToSlash(absolute(local))
	}
	parts := strings.FieldsFunc(strings.ToLower(address), func(r rune) bool { return r == '/' || r == ':' })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "_git" || part == ".git" })
	return strings.Join(parts[max(len(parts)-2, 0):], "/")
}

// identities has the repository's bare name too if no remote gives it an owner.
func identities(ctx context.Context, t target) ([]string, error) {
	top, addresses := git.Top(t.Dir), []string{t.URL}
	if t.URL == "" {
		addresses = []string{t.Dir}
	}
	if t.URL == "" && top != "" {
		g, err := git.Open(ctx, top)
		if err != nil {
			return nil, err
		}
		addresses = append(g.Remotes(), top)
	}
	hosted := slices.ContainsFunc(addresses, func(a string) bool { return gitURL.MatchString(a) && !strings.HasPrefix(a, "file:") })
	var names []string
	for _, address := range addresses {
		if names = append(names, identity(address)); !hosted {
			names = append(names, path.Base(identity(address)))
		}
	}
	return names, nil
}

// callIndex finds the calls that reach a repository.
type callIndex map[string][]call

func (index callIndex) add(calls []call) {
	for _, c := range calls {
		index[c.Repository] = append(index[c.Repository], c)
		if name := path.Base(c.Repository); name != c.Repository {
			index[name] = append(index[name], c)
		}
	}
}

func (index callIndex) reaching(identities []string) []call {
	var calls []call
	for _, name := range identities {
		calls = append(calls, index[name]...)
	}
	return calls
}

// callersOf maps each module that the calls reach, directly or through local calls, to its callers.
func callersOf(top, out string, calls []call) map[string][]string {
	if len(calls) == 0 {
		return nil
	}
	children := map[string][]string{}
	eachSource(top, out, func(dir, source string) {
		if _, seen := children[dir]; !seen {
			children[dir] = nil
		}
		if strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
			children[dir] = append(children[dir], absolute(filepath.Join(dir, source)))
		}
	})
	callers := map[string][]string{}
	var reach func(dir, caller string)
	reach = func(dir, caller string) {
		if i, found := slices.BinarySearch(callers[dir], caller); !found {
			callers[dir] = slices.Insert(callers[dir], i, caller)
			for _, child := range children[dir] {
				reach(child, caller)
			}
		}
	}
	for _, c := range calls {
		if c.Folder != anyFolder {
			reach(absolute(filepath.Join(top, c.Folder)), c.Caller)
			continue
		}
		for dir := range children {
			reach(dir, c.Caller)
		}
	}
	return callers
}
