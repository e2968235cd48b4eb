package engine

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkWrapper refuses a script in place of the engine that picks the workspace or the data folder itself,
// since no check would then be about the state that is opened. With no workspace, it checks the data folder.
func (w Workdir) checkWrapper(ctx context.Context, workspace string) error {
	if !isScript(w.Binary) {
		return nil
	}
	return InScratch(func(dataDir string) error {
		want := workspace
		w.DataDir, w.Workspace, w.log = dataDir, workspace, nil
		if workspace == "" {
			want, w.Environ = "tfmod-probe", slices.Concat(w.Environ, []string{"TF_WORKSPACE="})
			if err := os.WriteFile(filepath.Join(dataDir, selectionFile), []byte(want), 0o600); err != nil {
				return FileError(dataDir, err)
			}
		}
		output, _ := w.run(ctx, w.readTimeout(), "workspace", "show") // The next command fails likewise.
		if shown := strings.TrimSpace(string(output)); IsWorkspaceName(shown) && shown != want {
			return w.wouldWrite("a wrapper of the engine sets TF_WORKSPACE or TF_DATA_DIR, or does not pass them on, so no check would be about the state that is opened",
				"name the real engine with --engine, and export those variables")
		}
		return nil
	})
}

func isScript(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return bytes.Equal(start, []byte("#!"))
}
