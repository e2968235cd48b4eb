package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/state"
)

// credential matches the settings that change while the state stays.
var credential = regexp.MustCompile(`(token|password|credentials|secret|_key)$`)

// WriteSnapshots stores in Scratch what the data sources in a state have read.
func (w Workdir) WriteSnapshots(s *state.State) error {
	dir := filepath.Join(w.Scratch, snapshotDir)
	for _, resource := range s.Resources {
		for _, object := range resource.Objects {
			if !isRemoteState(resource.Block) {
				break
			}
			name, text, err := snapshotOf(object)
			if err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), text, 0o600)); err != nil {
				return FileError(dir, err)
			}
		}
	}
	return nil
}

func isRemoteState(block addr.Block) bool {
	return block.Mode == addr.Data && block.Type == remoteState
}

func snapshotOf(object *state.Object) (name string, text []byte, err error) {
	stored := func(name string, otherwise cty.Value) cty.Value {
		value, found := object.Attribute(name)
		if !found || value.IsNull() {
			return otherwise
		}
		value, _ = value.UnmarkDeep()
		return value
	}
	settings := stored("config", cty.EmptyObjectVal).AsValueMap()
	maps.DeleteFunc(settings, func(name string, _ cty.Value) bool { return credential.MatchString(name) })
	identity, err := ctyjson.SimpleJSONValue{Value: cty.TupleVal([]cty.Value{
		stored("backend", cty.StringVal("")), stored("workspace", cty.StringVal(DefaultWorkspace)), cty.ObjectVal(settings),
	})}.MarshalJSON()
	outputs := map[string]json.RawMessage{}
	for name, value := range stored("outputs", cty.EmptyObjectVal).AsValueMap() {
		var failure error
		outputs[name], failure = ctyjson.Marshal(value, cty.DynamicPseudoType) // That is a state's form of an output.
		err = cmp.Or(err, failure)
	}
	text, failure := json.Marshal(outputs)
	return fmt.Sprintf("%x", sha256.Sum256(identity)), fmt.Appendf(nil, `{"version": 4, "terraform_version": "1.0.0", "outputs": %s}`, text), cmp.Or(err, failure)
}
