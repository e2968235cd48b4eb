package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"sync"

	"github.com/hashicorp/go-version"
)

// release is what an engine says it is, whatever its program is called.
type release struct {
	isTofu bool
	number *version.Version
	// direct says that the program is the engine itself, and no wrapper.
	direct bool
	// printsNames says that a wrapper adds a line to the output that would pass for a workspace.
	printsNames bool
}

// smallestEngine tells an engine from a script or a shim that keeps its own name for it.
const smallestEngine = 10 << 20

var (
	versionLine = regexp.MustCompile(`(?m)^(OpenTofu|Terraform) v(\S+)`)
	// releases goes by program and folder, since a version manager picks one for each folder.
	releases sync.Map
)

func (w Workdir) release(ctx context.Context) (release, error) {
	key := [3]string{w.Terragrunt, w.Binary, w.Dir}
	if known, found := releases.Load(key); found {
		return known.(release), nil
	}
	var log bytes.Buffer
	w.log, w.logLevel = &log, "INFO"
	output, err := w.run(ctx, w.readTimeout(), "version")
	if err != nil {
		return release{}, err
	}
	if match := versionLine.FindSubmatch(output); match != nil {
		if number, err := version.NewVersion(string(match[2])); err == nil {
			engine := release{isTofu: string(match[1]) == "OpenTofu", number: number, printsNames: len(workspaceNames(string(output))) > 0}
			info, err := os.Stat(w.Binary)
			engine.direct = err == nil && info.Size() > smallestEngine && bytes.Contains(log.Bytes(), fmt.Appendf(nil, "CLI args: %#v", []string{w.Binary, "version"}))
			releases.Store(key, engine)
			return engine, nil
		}
	}
	return release{}, w.badReply("version")
}

func (r release) atLeast(number string) bool {
	return !r.number.Core().LessThan(version.Must(version.NewVersion(number)))
}

func (w Workdir) readsTofuFiles(ctx context.Context) (bool, error) {
	engine, err := w.release(ctx)
	return err == nil && engine.isTofu && engine.atLeast("1.8"), err
}

// findsByLabels recognises an engine that looks for a kubernetes state by its labels, and writes one by its name.
// Where the labels have changed, opening a listed workspace then overwrites its state with an empty one.
func (w Workdir) findsByLabels(ctx context.Context) (bool, error) {
	engine, err := w.release(ctx)
	return err == nil && !engine.isTofu && engine.atLeast("1.6"), err
}

// checkCloudEngine refuses one that does not check whether the workspace in TF_WORKSPACE exists.
func (w Workdir) checkCloudEngine(ctx context.Context) error {
	engine, err := w.release(ctx)
	if err != nil || engine.atLeast("1.2") {
		return err
	}
	return w.wouldWrite(fmt.Sprintf("Terraform %s creates a missing workspace of a cloud block", engine.number), "use 1.2 or later, or "+exportState)
}
