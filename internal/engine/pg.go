package engine

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
)

// skipCreation are the settings without which every command of the pg backend creates what is missing.
// They outrank its variables, which a wrapper may drop and Terraform ignores before 1.5.
var skipCreation = []string{"skip_schema_creation", "skip_table_creation", "skip_index_creation"}

// mayCreateTable reports whether those variables are not enough.
func (w Workdir) mayCreateTable(ctx context.Context, p Pointer) bool {
	return p.Type == "pg" && slices.ContainsFunc(skipCreation, func(name string) bool {
		if setting := p.Text(name); setting != "" {
			return setting != "true"
		}
		engine, _ := w.release(ctx) // One that is not known is not direct.
		return !engine.direct || !engine.atLeast("1.5")
	})
}

// checkConstVariables comes before a command that opens no state, and so gets no other settings.
func (w Workdir) checkConstVariables(ctx context.Context) error {
	if !w.mayCreateTable(ctx, ReadPointer(w.DataDir)) {
		return nil
	}
	if module, err := new(config.Loader).Module(w.Dir); err != nil || !module.HasConstVariable() {
		return err
	}
	return w.wouldWrite("the engine asks the pg backend for a const variable, and that creates its table if it is missing", "set each skip_*_creation to true, or install the modules yourself")
}

func (p Pointer) skippingCreation() Pointer {
	for _, name := range skipCreation {
		p = p.set(name, json.RawMessage("true"))
	}
	return p
}

// initSkippingCreation runs init with those settings, and then records the real ones. The block has none that is false.
func (w Workdir) initSkippingCreation(ctx context.Context, args []string, block backendBlock) error {
	unset := slices.DeleteFunc(slices.Clone(skipCreation), func(name string) bool { _, set := block.settings[name]; return set })
	for _, name := range unset {
		args = append(args, "-backend-config="+name+"=true")
	}
	if err := w.runExactly(ctx, args); err != nil {
		return err
	}
	pointer := ReadPointer(w.DataDir)
	for _, name := range unset {
		pointer = pointer.set(name, json.RawMessage("null"))
	}
	return pointer.write(w.DataDir)
}
