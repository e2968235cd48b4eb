package differential

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// lead is the block that every scenario has, and that the others refer to.
const lead = "terraform_data.@host"

// unitModule is called by members that are modules.
const unitModule = `
variable "name" {}
variable "parent" { default = null }

resource "terraform_data" "this" {
  triggers_replace = [var.name, var.parent]
}

output "id" { value = terraform_data.this.id }
output "name" { value = var.name }
`

func (s *scenario) drawFamily() {
	s.drawLead()
	if s.chance(3) {
		s.sibling()
	}
	if s.chance(3) {
		s.follower()
	}
	if s.counted() && s.chance(10) {
		s.note("member: reads its neighbour")
		s.shifts = true
		neighbour := s.pick("element(R[*].ATTR, KEY + 1)", "KEY > 0 ? R[KEY - 1].ATTR : null", "R[(KEY + 1) % length(R)].ATTR", "R[0].ATTR")
		s.chained = strings.Contains(neighbour, "KEY")
		s.member("terraform_data.@link", s.repeat, fmt.Sprintf("triggers_replace = [%s, %s]", s.here(s.identity), s.about(neighbour)))
	}
	if s.chance(6) {
		s.note("member: module")
		s.member("module.@unit", s.repeat, fmt.Sprintf("source = %q\nname = %s\nparent = %s", s.source("unit"), s.here(s.identity), s.pick("null", s.own())))
		s.output("units", s.all("module.@unit", s.pick("id", "name")))
	}
	if len(s.members) > 1 && s.chance(5) {
		s.skip = s.pick(s.members...)
		s.note("option: skip")
	}
}

func (s *scenario) member(address, repeat, body string) {
	s.members = append(s.members, s.prefixed(address))
	kind, name, _ := strings.Cut(address, ".")
	header := fmt.Sprintf("resource %q %q", kind, name)
	if kind == "module" {
		header = fmt.Sprintf("module %q", name)
	}
	s.write("%s {\n%s = %s%s\n\n%s\n}", header, s.argument, repeat, s.pick("", "", " # one each"), body)
}

func (s *scenario) drawLead() {
	identity := s.here(s.identity)
	if !strings.HasPrefix(identity, `"`) {
		identity = fmt.Sprintf(s.pick("%s", "%s", `"app-${%s}"`, `format("%%s.example", %s)`), identity)
	}
	var extras []string
	if s.chance(6) {
		s.note("member: never reads its item")
		s.member("terraform_data.@token", s.repeat, `input = "constant"`)
		extras = append(extras, "token = terraform_data.@token["+s.key+"].id")
	}
	if s.position != "" && (s.chance(4) || s.pin) {
		extras = append(extras, "place = "+s.positional())
	}
	if s.copies > 1 {
		extras = append(extras, "stage = var.@stage")
	}
	body := "triggers_replace = " + identity
	s.attribute = "triggers_replace"
	if len(extras) > 0 || s.chance(2) {
		body = "triggers_replace = {\nitem = " + identity + "\n" + strings.Join(append(extras, "}"), "\n")
		s.attribute = "triggers_replace.item"
	}
	if s.mutable != "" {
		body += "\ninput = " + s.here(s.mutable)
	}
	s.argumentPath = s.attribute
	// An id shows a wrong pairing with state; an argument is known on an empty state too.
	s.attribute = s.pick(s.attribute, "id")
	s.member(lead, s.repeat, body)
}

// positional is an expression that needs the position itself.
func (s *scenario) positional() string {
	s.shifts = true
	switch s.choose("position", "as data", "as data", "wrapping list", "parallel list") {
	case "wrapping list":
		zones := s.input("zones", "list(string)", func(data) cty.Value { return tuple([]string{"west", "east"}, cty.StringVal) })
		return s.here(s.pick("element("+zones+", INDEX)", zones+"[INDEX % length("+zones+")]"))
	case "parallel list":
		var spares []string
		if s.instances == nil && s.chance(2) && !s.extra && !s.gaps {
			s.note("as long as the list")
		} else {
			spares = []string{"spare", "another"}
		}
		return s.element(s.input("labels", "list(string)", func(d data) cty.Value {
			d.on = true
			return tuple(append(s.instancesFor(d), spares...), func(id string) cty.Value { return cty.StringVal("label " + id) })
		}), s.position)
	}
	return s.here(s.pick(`cidrsubnet("10.0.0.0/16", 8, INDEX)`, `"web-${INDEX}"`, "INDEX == 0", `format("%02d", INDEX + 1)`, "jsonencode([INDEX])", "INDEX"))
}

func (s *scenario) sibling() {
	s.note("member: sibling")
	repeat := s.repeat
	if s.chance(3) {
		s.note("member: narrower guard")
		also := s.variable("also", "bool", false, func(d data) cty.Value { return cty.BoolVal(d.also) })
		if s.counted() {
			repeat = fmt.Sprintf("%s ? (%s) : 0", also, repeat)
		} else {
			repeat = fmt.Sprintf("{ for k, v in (%s) : k => v if %s }", repeat, also)
		}
	}
	body := fmt.Sprintf("triggers_replace = [%s, %s]", s.here(s.identity), s.pick(`"alarm"`, s.own(), s.own()))
	switch s.IntN(8) {
	case 2:
		body += s.about("\n\nlifecycle {\nprecondition {\ncondition = R[KEY].ATTR != \"\"\nerror_message = \"No host ${KEY}.\"\n}\n}")
	case 0:
		body += "\n\ndepends_on = [" + lead + "]"
	case 1:
		body += "\n\nlifecycle {\nreplace_triggered_by = [" + lead + "[" + s.key + "].id]\n}"
	}
	s.member("terraform_data.@alarm", repeat, body)
	if s.chance(2) {
		s.output("alarms", s.all("terraform_data.@alarm", "triggers_replace"))
	}
}

func (s *scenario) follower() {
	s.note("member: follower")
	repeat, parent := s.repeat, s.own()
	switch {
	case s.chance(2):
	case s.counted():
		repeat = fmt.Sprintf(s.pick("length(%s)", "length(%s[*].id)"), lead)
	default:
		repeat, parent = lead, s.pick(parent, "each.value."+s.attribute)
	}
	s.member("terraform_data.@grant", repeat, "triggers_replace = "+parent)
}

// own is the lead's instance for the same item.
func (s *scenario) own() string {
	forms := []string{"R[KEY].ATTR", "R[KEY].ATTR", "try(R[KEY].ATTR, null)", `lookup(R[KEY], "id")`}
	if s.counted() {
		forms = append(forms, "element(R[*].ATTR, KEY)", "element(R.*.ATTR, KEY)", "R.*.ATTR[KEY]", "element(R, KEY).ATTR", `element(concat(R.*.id, [""]), KEY)`)
	}
	return s.about(s.pick(forms...))
}

// about puts the lead, its attribute and the current key into a text.
func (s *scenario) about(text string) string {
	return strings.NewReplacer("ATTR", s.attribute, "KEY", s.key, "R", lead).Replace(text)
}
