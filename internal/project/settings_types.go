package project

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/provider"
)

type resourceSchema struct {
	Type      string    `hcl:"type,label"`
	Replaces  []string  `hcl:"replaces,optional"`
	InPlace   []string  `hcl:"in_place,optional"`
	Sensitive []string  `hcl:"sensitive,optional"`
	Sets      []string  `hcl:"sets,optional"`
	Range     hcl.Range `hcl:",def_range"`
}

type dataSchema struct {
	Type      string    `hcl:"type,label"`
	Sensitive []string  `hcl:"sensitive,optional"`
	Sets      []string  `hcl:"sets,optional"`
	Range     hcl.Range `hcl:",def_range"`
}

// addTypes adds what a settings file says of resource types and data sources to the provider table.
func (s *Settings) addTypes(file settingsSchema) error {
	add := func(mode addr.Mode, typeName string, addition provider.Addition, block hcl.Range) error {
		if err := s.Providers.Add(mode, typeName, addition); err != nil {
			return invalidSettings(finding.At(block), `write a type such as "acme_disk", and list each argument once, such as "size" or "boot.image"`, "%v", err)
		}
		return nil
	}
	for _, r := range file.Resources {
		if err := add(addr.Managed, r.Type, provider.Addition{Replaces: r.Replaces, InPlace: r.InPlace, Sensitive: r.Sensitive, Sets: r.Sets}, r.Range); err != nil {
			return err
		}
	}
	for _, d := range file.DataSources {
		if err := add(addr.Data, d.Type, provider.Addition{Sensitive: d.Sensitive, Sets: d.Sets}, d.Range); err != nil {
			return err
		}
	}
	return nil
}
