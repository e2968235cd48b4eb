package state

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/secret"
)

// secrets says which parts of a value are sensitive. Nil means none.
type secrets struct {
	all      bool
	children map[string]*secrets // By attribute, map key or position.
}

func (s *secrets) child(name []byte) *secrets {
	if s == nil || s.all {
		return s
	}
	return s.children[string(name)]
}

func (s *secrets) element(i int) *secrets {
	if s == nil {
		return nil
	}
	return s.child(strconv.AppendInt(nil, int64(i), 10))
}

// ensure returns the child of a name, which it adds if need be.
func (s *secrets) ensure(name string) *secrets {
	if s.children[name] == nil {
		s.set(name, new(secrets))
	}
	return s.children[name]
}

func (s *secrets) set(name string, child *secrets) {
	if s.children == nil {
		s.children = map[string]*secrets{}
	}
	s.children[name] = child
}

func (s *secrets) merge(other *secrets) {
	s.all = s.all || other.all
	for name, child := range other.children {
		s.ensure(name).merge(child)
	}
}

func markIf(sensitive bool, v cty.Value) cty.Value {
	if sensitive {
		return v.Mark(secret.Mark)
	}
	return v
}

func (o *Object) secrets() *secrets {
	var root *secrets
	if o.layout == shownLayout && o.sensitive != nil {
		root = secretsOfTree(newCursor(o.sensitive))
	} else {
		root = secretsOfPaths(o.sensitive)
	}
	// terraform_data copies input to output, but not its marks.
	if root != nil && o.builtIn && root.children["input"] != nil {
		root.ensure("output").merge(root.children["input"])
	}
	return root
}

// secretsOfTree reads sensitive_values, which has the shape of the value and true at each secret.
func secretsOfTree(c *cursor) *secrets {
	opener := c.peek()
	if opener != '{' && opener != '[' {
		if c.raw(); opener == 't' {
			return &secrets{all: true}
		}
		return nil
	}
	var node *secrets
	c.enter()
	for i := 0; c.next(); i++ {
		var name []byte
		if opener == '{' {
			name = c.name()
		}
		if child := secretsOfTree(c); child != nil {
			if opener == '[' {
				name = strconv.AppendInt(nil, int64(i), 10)
			}
			if node == nil {
				node = new(secrets)
			}
			node.set(string(name), child)
		}
	}
	return node
}

// secretsOfPaths reads sensitive_attributes. Where a step is not understood, all below it is secret.
func secretsOfPaths(paths []byte) (root *secrets) {
	for path := range elements(paths) {
		if root == nil {
			root = new(secrets)
		}
		node, depth := root, 0
		for step := range elements(path) {
			name, ok := stepName(step)
			if depth++; !ok || depth > maxDepth {
				break
			}
			node = node.ensure(name)
		}
		node.all = true
	}
	return root
}

// stepName reads {"type": "get_attr", "value": NAME} or {"type": "index", "value": {"value": KEY, "type": …}}.
func stepName(step []byte) (string, bool) {
	key := member(step, "value")
	if typed := member(key, "value"); typed != nil {
		key = typed
	}
	if len(key) > 0 && key[0] == '"' {
		return string(unquote(key)), true
	}
	_, err := strconv.Atoi(string(key))
	return string(key), err == nil
}
