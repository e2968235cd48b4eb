package state

import (
	"bytes"
	"strconv"

	"github.com/tfmod/tfmod/internal/addr"
)

// header is what both forms of state say about a block.
type header struct{ mode, kind, name string }

// readHeader reads a member of the header, or skips one that tfmod has no use for.
func (d *document) readHeader(h *header, member []byte) (err error) {
	switch string(member) {
	case "mode":
		h.mode, err = d.word()
	case "type":
		h.kind, err = d.word()
	case "name":
		h.name, err = d.word()
	default:
		err = d.in.skip()
	}
	return err
}

var modes = map[string]addr.Mode{"managed": addr.Managed, "data": addr.Data, "ephemeral": addr.Ephemeral}

func (d *document) add(h header, r *Resource) error {
	mode, known := modes[h.mode]
	if !known || !isName(h.kind) || !isName(h.name) {
		return invalid("a resource lacks a valid mode, type or name")
	}
	r.Block = addr.Block{Mode: mode, Type: h.kind, Name: h.name}
	for _, object := range r.Objects {
		object.builtIn = h.kind == "terraform_data"
	}
	if len(r.Objects) > 0 {
		d.state.Resources = append(d.state.Resources, r)
	}
	return nil
}

func (d *document) newObject(l layout) (*Object, error) {
	if first, err := d.in.peek(); err == nil && first != '{' {
		return nil, wrongType()
	}
	if d.objects++; d.objects > maxObjects {
		return nil, overLimit("holds more than the limit of %d objects", maxObjects)
	}
	return &Object{layout: l, types: d.types}, nil
}

func (d *document) readKey() (addr.Key, error) {
	text, err := d.in.value()
	switch {
	case err != nil || text[0] == 'n':
		return addr.Key{}, err
	case text[0] == '"':
		return addr.StringKey(string(unquote(text))), nil
	}
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 0 {
		return addr.Key{}, invalid("an instance key is neither a whole number nor a string")
	}
	return addr.IntKey(n), nil
}

func (d *document) readRawResource() error {
	var h header
	r := new(Resource)
	err := d.in.members(func(name []byte) (err error) {
		switch string(name) {
		case "module":
			r.Module, err = d.readModuleAddress()
		case "provider":
			var provider []byte
			provider, err = d.in.word()
			r.ProviderAlias, r.ProviderKnown = providerAlias(provider)
		case "instances":
			err = d.in.elements(func() error {
				object, err := d.readRawObject()
				r.Objects = append(r.Objects, object)
				return err
			})
		default:
			err = d.readHeader(&h, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return d.add(h, r)
}

// providerAlias reads provider["SOURCE"] or provider["SOURCE"].ALIAS, either of which may follow a module.
func providerAlias(address []byte) (alias string, ok bool) {
	_, rest, ok := bytes.Cut(address, []byte(`"]`))
	return string(bytes.TrimPrefix(rest, []byte("."))), ok
}

func (d *document) readRawObject() (*Object, error) {
	o, err := d.newObject(rawLayout)
	if err != nil {
		return nil, err
	}
	var flat []byte
	err = d.in.members(func(name []byte) (err error) {
		switch string(name) {
		case "index_key":
			o.Key, err = d.readKey()
		case "status":
			var status []byte
			status, err = d.in.word()
			o.Tainted = string(status) == "tainted"
		case "deposed":
			o.Deposed, err = d.word()
		case "attributes":
			o.attributes, err = d.in.field("{")
		case "attributes_flat":
			flat, err = d.in.field("{")
		case "sensitive_attributes":
			o.sensitive, err = d.in.field("[")
		default:
			err = d.in.skip()
		}
		return err
	})
	if o.attributes == nil && flat != nil {
		o.attributes, o.layout = flat, flatLayout
	}
	return o, err
}

func (d *document) readShownValues() error {
	return d.in.members(func(name []byte) error {
		if string(name) == "root_module" {
			return d.readShownModule(false)
		}
		return d.in.skip()
	})
}

func (d *document) readShownModule(isChild bool) error {
	var path addr.Path
	var own []*Resource
	err := d.in.members(func(name []byte) (err error) {
		switch string(name) {
		case "address":
			path, err = d.readModuleAddress()
		case "resources":
			err = d.in.elements(func() error {
				r, err := d.readShownResource()
				own = append(own, r)
				return err
			})
		case "child_modules":
			err = d.in.elements(func() error { return d.readShownModule(true) })
		default:
			err = d.in.skip()
		}
		return err
	})
	if err != nil {
		return err
	}
	if isChild && len(path) == 0 {
		return invalid("a child module lacks its address")
	}
	for _, r := range own { // The address follows the resources.
		r.Module = path
	}
	return nil
}

// readShownResource reads one object as a resource of its own; arrange merges them.
func (d *document) readShownResource() (*Resource, error) {
	o, err := d.newObject(shownLayout)
	if err != nil {
		return nil, err
	}
	var h header
	err = d.in.members(func(name []byte) (err error) {
		switch string(name) {
		case "index":
			o.Key, err = d.readKey()
		case "tainted":
			var tainted []byte
			tainted, err = d.in.field("tf")
			o.Tainted = string(tainted) == "true"
		case "deposed_key":
			o.Deposed, err = d.word()
		case "values":
			o.attributes, err = d.in.field("{")
		case "sensitive_values":
			o.sensitive, err = d.in.field("{tf")
		default:
			err = d.readHeader(&h, name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	r := &Resource{Objects: []*Object{o}}
	return r, d.add(h, r)
}
