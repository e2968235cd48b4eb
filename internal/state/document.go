package state

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

// document gathers a state, and the evidence of what kind of file holds it.
// No order of members is assumed, since tools such as jq sort them.
type document struct {
	in    *stream
	state State

	version       uint64
	formatVersion []byte // Of show -json.
	oldModules    []byte // Of versions 1 to 3.
	hasBackend    bool
	hasRaw        bool
	hasShown      bool
	hasOther      bool // A member that show -json of an empty state lacks.

	objects int
	types   *typeCache
	words   map[string]string
	modules map[string]addr.Path
}

func readDocument(name string, in *stream) (*State, error) {
	d := &document{in: in, types: new(typeCache), words: map[string]string{}, modules: map[string]addr.Path{}}
	if err := d.read(); err != nil {
		if errors.Is(err, errCutOff) {
			err = invalid("it is cut off")
		}
		reason := about(name, err)
		if reason.Code == finding.CodeInvalidState {
			reason.At.Line = in.line()
		}
		return nil, reason
	}
	if reason := d.refusal(); reason != nil {
		return nil, about(name, reason)
	}
	state := d.state
	if !state.arrange() {
		return nil, about(name, invalid("two objects have the same address"))
	}
	return &state, nil
}

func (d *document) read() error {
	if bytes.HasPrefix(d.in.text, []byte(zipHeader)) {
		return plan()
	}
	if bytes.HasPrefix(d.in.text, []byte(utf8BOM)) {
		d.in.at = len(utf8BOM)
	}
	switch first, err := d.in.peek(); {
	case errors.Is(err, errCutOff):
		return missing("the input is empty")
	case err != nil:
		return err
	case first != '{':
		return invalid("it is not a JSON object")
	}
	if err := d.in.members(d.readMember); err != nil {
		return err
	}
	switch _, err := d.in.peek(); {
	case err == nil:
		return invalid("other text follows the JSON")
	case !errors.Is(err, errCutOff):
		return err
	}
	return nil
}

func (d *document) readMember(name []byte) (err error) {
	switch string(name) {
	case "version":
		d.version, err = d.in.wholeNumber()
	case "format_version":
		d.formatVersion, err = d.in.word()
	case "serial":
		d.state.Serial, err = d.in.wholeNumber()
	case "lineage":
		d.state.Lineage, err = d.word()
	case "modules":
		d.oldModules, err = d.in.value()
	case "resources":
		d.hasRaw, err = true, d.in.elements(d.readRawResource)
	case "values":
		d.hasShown, err = true, d.readShownValues()
	case "backend", "remote", "state_store":
		d.hasBackend, err = true, d.in.skip()
	case "encrypted_data", "encryption_version":
		err = encrypted()
	case "planned_values", "prior_state", "resource_changes":
		err = plan()
	case "terraform_version", "checks":
		err = d.in.skip()
	default:
		d.hasOther, err = true, d.in.skip()
	}
	return err
}

// refusal says why a well-formed document is no usable state.
func (d *document) refusal() *finding.Reason {
	raw := d.version == 4 && !d.hasShown
	shown := d.version == 0 && d.formatVersion != nil && !d.hasRaw && (d.hasShown || !d.hasOther)
	early := d.version >= 1 && d.version <= 3
	switch {
	case early && d.hasBackend && !d.hasOldResources(), d.version == 3 && d.oldModules == nil && !d.hasRaw:
		return backendPointer()
	case early:
		return old()
	case d.version > 4:
		return newer(fmt.Sprintf("version %d", d.version))
	case !raw && !shown:
		return invalid("it is JSON, but neither a state file nor the output of `show -json`")
	case shown && !bytes.HasPrefix(d.formatVersion, []byte("0.")) && !bytes.HasPrefix(d.formatVersion, []byte("1.")):
		return newer("a format_version after 1")
	case len(d.state.Resources) == 0:
		return empty()
	}
	return nil
}

func newer(what string) *finding.Reason {
	return &finding.Reason{Code: finding.CodeInvalidState, Cause: "the state has " + what + ", which this tfmod cannot read", Remedy: "upgrade tfmod"}
}

// hasOldResources tells a 0.11 state that names its backend from a pointer, whose modules are empty.
func (d *document) hasOldResources() bool {
	for module := range elements(d.oldModules) {
		for range members(member(module, "resources")) {
			return true
		}
	}
	return false
}

// word reads a string that is likely to come again, and keeps one copy of it.
func (d *document) word() (string, error) {
	text, err := d.in.word()
	word, known := d.words[string(text)]
	if !known {
		word = string(text)
		d.words[word] = word
	}
	return word, err
}
