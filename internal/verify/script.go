package verify

import (
	"encoding/json"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/addr"
)

// Script is what a `state mv` script does: it maps the address of each object that it moves to its new one.
type Script map[string]string

type (
	fields        = map[string]json.RawMessage
	stateResource struct {
		Module    string   `json:"module,omitempty"`
		Mode      string   `json:"mode"`
		Type      string   `json:"type"`
		Name      string   `json:"name"`
		Provider  string   `json:"provider,omitempty"`
		Instances []fields `json:"instances"`
	}
)

// apply gives the raw state as the script would leave it.
func (s Script) apply(text []byte) ([]byte, error) {
	var state fields
	var before []stateResource
	if err := json.Unmarshal(text, &state); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(state["resources"], &before); err != nil {
		return nil, err
	}
	var after []*stateResource
	byAddress := map[string]*stateResource{}
	for _, resource := range before {
		for _, instance := range resource.Instances {
			moved := resource
			if to, err := addr.Parse(s[resource.addressOf(instance)]); err == nil && len(to) > 0 {
				last := to.Last()
				moved.Module, moved.Type, moved.Name = to.Parent().String(), last.Block.Type, last.Block.Name
				instance["index_key"] = indexKey(last.Key)
			}
			address := moved.addressOf(nil)
			if byAddress[address] == nil {
				moved.Instances = nil
				byAddress[address], after = &moved, append(after, &moved)
			}
			byAddress[address].Instances = append(byAddress[address].Instances, instance)
		}
	}
	state["resources"], _ = json.Marshal(after) // It has just been JSON.
	return json.Marshal(state)
}

// addressOf is in the form of addr. With no instance, it is that of the resource.
func (r stateResource) addressOf(instance fields) string {
	module, _ := addr.Parse(r.Module) // The root has none.
	block, key := addr.Block{Mode: addr.Managed, Type: r.Type, Name: r.Name}, addr.Key{}
	if r.Mode == "data" {
		block.Mode = addr.Data
	}
	var name *string
	var number *int
	if json.Unmarshal(instance["index_key"], &name) == nil && name != nil {
		key = addr.StringKey(*name)
	} else if json.Unmarshal(instance["index_key"], &number) == nil && number != nil {
		key = addr.IntKey(*number)
	}
	return module.Child(block, key).String()
}

func indexKey(key addr.Key) (text json.RawMessage) {
	if number, isNumber := key.Int(); key.IsString() {
		text, _ = json.Marshal(key.Text())
	} else if isNumber {
		text, _ = json.Marshal(number)
	}
	return text
}

// show makes a plan of the moved state say where each object was, as it does for a moved block.
func (s Script) show(plan *tfjson.Plan) {
	origins := map[string]string{}
	for from, to := range s {
		origins[to] = from
	}
	for _, change := range plan.ResourceChanges {
		if path, err := addr.Parse(change.Address); err == nil && origins[path.String()] != "" {
			change.PreviousAddress = origins[path.String()]
		}
	}
}
