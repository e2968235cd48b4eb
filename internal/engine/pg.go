package engine

import (
	"encoding/json"
	"slices"
)

// skipCreation are the settings without which every command of the pg backend creates what is missing. They outrank its variables.
var skipCreation = []string{"skip_schema_creation", "skip_table_creation", "skip_index_creation"}

func (p Pointer) createsTable() bool {
	return p.Type == "pg" && slices.ContainsFunc(skipCreation, func(name string) bool { return p.Text(name) == "false" })
}

func (p Pointer) skippingCreation() Pointer {
	for _, name := range skipCreation {
		p = p.set(name, json.RawMessage("true"))
	}
	return p
}
