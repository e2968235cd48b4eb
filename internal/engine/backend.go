package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-version"
)

// traits say what a backend writes when it is only asked to read.
type traits struct {
	// createsDefault: it lists "default" with or without state, and creates that state when it is opened.
	// Every backend does so for a named workspace, but lists only those that exist.
	createsDefault bool
	// createsOnInit: init creates a workspace or a table that no listing could have shown to be missing.
	createsOnInit bool
}

var backends = map[string]traits{
	"local": {}, "http": {}, "s3": {}, "cos": {}, "oss": {}, "oci": {}, "consul": {},
	"gcs": {createsDefault: true}, "kubernetes": {createsDefault: true}, "azurerm": {createsDefault: true},
	"pg": {createsOnInit: true}, "cloud": {createsOnInit: true}, "remote": {createsOnInit: true},
}

// traitsOf expects the worst of a backend that it does not know.
func traitsOf(backend string) traits {
	if t, known := backends[backend]; known {
		return t
	}
	return traits{createsDefault: true, createsOnInit: true}
}

// InitMayCreate reports whether initialising a backend of this type can create something in it.
func InitMayCreate(backend string) bool {
	t := traitsOf(backend)
	return t.createsDefault || t.createsOnInit
}

// readsOnlySince is the first Terraform that heeds the variable by which a backend is kept from creating its table or workspace.
var readsOnlySince = map[string]string{"pg": "1.5", "cloud": "1.2"}

func (w Workdir) checkEngineAge(ctx context.Context, backend string, setting func(name string) string) error {
	since := readsOnlySince[backend]
	if since == "" || !slices.ContainsFunc(skipCreation, func(name string) bool { return setting(name) != "true" }) {
		return nil
	}
	_, number, err := w.version(ctx)
	if err != nil || !number.Core().LessThan(version.Must(version.NewVersion(since))) {
		return err
	}
	return w.wouldWrite(fmt.Sprintf("Terraform %s creates what is missing in the %q backend", number, backend), fmt.Sprintf("use %s or later, or %s", since, exportState))
}
