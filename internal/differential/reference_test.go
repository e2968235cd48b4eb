package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// references are ways to read the lead, R, from outside its family. FIRST, SECOND and BEYOND are keys.
type references struct {
	// lists give a collection; values give one value; picks do too, but fail with fewer than two instances.
	lists, values, picks []string
}

var byNumber = references{
	lists: []string{
		"R[*].ATTR", "R.*.ATTR", "[for one in R : one.ATTR]", "{ for i, one in R : i => one.ATTR }", "tolist(R[*].id)",
		"concat(R[*].ATTR, R.*.id)", "[for i in range(length(R)) : R[i].ATTR]", "flatten([R[*].ATTR])", "reverse(R)[*].ATTR",
		"[for i, one in R : one.ATTR if i % 2 == 0]", "{ for one in R : one.id => one.ATTR... }", "toset(R[*].ATTR)",
		`[for @item in ["x"] : [for key in R : "${@item}${key.ATTR}"]]`, `[for key in ["x", "y"] : formatlist("${key}%s", R[*].ATTR)]`,
	},
	values: []string{
		"length(R)", "try(R[FIRST].ATTR, null)", `try(R[BEYOND].ATTR, "none")`, `join(",", R[*].ATTR)`, `element(concat(R.*.ATTR, [""]), 0)`,
		`length(R) > 1 ? R[SECOND].ATTR : ""`, `"%{for one in R}${one.ATTR};%{endfor}"`, "can(R[SECOND])", `coalescelist(R[*].ATTR, [""])[0]`,
		"one(slice(R[*].ATTR, 0, min(1, length(R))))",
		"<<-EOT\n    %{for i, one in R~}\n    ${i}: ${one.ATTR}\n    %{endfor~}\n  EOT",
	},
	picks: []string{
		"R[FIRST].ATTR", "R[SECOND].ATTR", "R.1.ATTR", "R.*.ATTR[1]", "element(R[*].ATTR, 7)", "R[length(R) - 1].ATTR", "R[CHOSEN].ATTR",
		"element(R, 1).ATTR", `R["1"].ATTR`, "(R)[0].ATTR", "R[ /* the first */ 0].ATTR", `join("", [for key, i in [1, 0] : "${key}${R[i].ATTR}"])`,
		`"to ${R[FIRST].ATTR}"`, "<<EOT\nprimary ${R[FIRST].ATTR}\nstandby ${R[SECOND].ATTR}\nEOT",
	},
}

var byKey = references{
	lists: []string{"values(R)[*].ATTR", "[for one in R : one.ATTR]", "{ for k, one in R : k => one.ATTR }", "keys(R)", "[for k in keys(R) : R[k].ATTR]"},
	values: []string{"length(R)", "try(R[FIRST].ATTR, null)", `try(R[BEYOND].ATTR, "none")`, `join(",", values(R)[*].ATTR)`, "contains(keys(R), SECOND)",
		`"%{for position, key in R}${position}=${key.ATTR} %{endfor}"`, `lookup(R, BEYOND, null) == null`},
	picks: []string{"R[FIRST].ATTR", "R[SECOND].ATTR", "values(R)[1].ATTR", `"to ${R[FIRST].ATTR}"`, "<<EOT\nprimary ${R[FIRST].ATTR}\nEOT"},
}

// summaries are those of the values that are about all instances, or how many there are, so that no pin can hold them.
var summaries = []string{
	"length(R)", `join(",", R[*].ATTR)`, `join(",", values(R)[*].ATTR)`, `"%{for one in R}${one.ATTR};%{endfor}"`,
	`"%{for position, key in R}${position}=${key.ATTR} %{endfor}"`, "<<-EOT\n    %{for i, one in R~}\n    ${i}: ${one.ATTR}\n    %{endfor~}\n  EOT",
	"can(R[SECOND])", "contains(keys(R), SECOND)", `lookup(R, BEYOND, null) == null`, `try(R[BEYOND].ATTR, "none")`,
}

func (s *scenario) drawReferences() {
	forms := byKey
	if s.counted() {
		forms = byNumber
	}
	single := forms.values
	if s.needsItems = !s.gaps && s.chance(3); s.needsItems {
		single = slices.Concat(forms.picks, forms.picks, single)
	}
	for i := range 1 + s.IntN(3) {
		text := s.reference(s.pick(slices.Concat(forms.lists, single)...))
		if s.chance(5) {
			text = s.local(fmt.Sprint("seen", i), text)
		}
		s.output(fmt.Sprint("out", i), text)
	}
	if !s.secret && s.chance(12) {
		s.output("whole", lead)
	}
	if s.chance(8) {
		s.drawDownstream()
	}
	if s.chance(4) {
		s.note("reader: one value")
		form := s.pick(single...)
		s.readerSumsUp = slices.Contains(summaries, form)
		s.write("resource \"terraform_data\" \"@reader\" {\ntriggers_replace = %s\n}", s.reference(form))
	}
	if s.chance(5) {
		s.note("reader: all")
		waits := s.reference(s.pick("R", "R[FIRST]"))
		s.write("resource \"terraform_data\" \"@roster\" {\ninput = %s\n\ndepends_on = [%s]\n}", s.reference(s.pick(forms.lists...)), waits)
	}
	if s.needsItems && s.chance(3) {
		s.note("reader: wraps from another list")
		apps := s.input("apps", "list(string)", func(data) cty.Value { return tuple([]string{"shop", "blog", "wiki", "chat"}, cty.StringVal) })
		s.write("resource \"terraform_data\" \"@app\" {\ncount = length(%[1]s)\ntriggers_replace = [%[1]s[count.index], element(%s, count.index)]\n}", apps, s.all(lead, s.attribute))
	}
}

// drawDownstream hands the lead's items to a module that counts over them in turn.
func (s *scenario) drawDownstream() {
	s.note("reader: a module that counts")
	s.downstream = `variable "names" {}

resource "terraform_data" "@record" {
  count = length(var.names)
  triggers_replace = var.names[count.index]
}

output "names" {
  value = terraform_data.@record[*].triggers_replace
}`
	s.write("module \"@downstream\" {\nsource = %q\nnames = %s\n}", s.source("@downstream"), s.all(lead, s.argumentPath))
	s.output("records", "module.@downstream.names")
}

func (s *scenario) reference(form string) string {
	if strings.Contains(form, "CHOSEN") {
		chosen := s.variable(fmt.Sprint("chosen", len(s.inputs)), "number", false, func(data) cty.Value { return number(1) })
		form = strings.Replace(form, "CHOSEN", chosen, 1)
	}
	key := func(position int) string { return fmt.Sprintf(s.keyFormat, s.firstKey+position) }
	return s.about(strings.NewReplacer("FIRST", key(0), "SECOND", key(1), "BEYOND", key(3)).Replace(form))
}

// all lists one attribute of every instance.
func (s *scenario) all(address, attribute string) string {
	if s.counted() {
		return address + s.pick("[*].", ".*.") + attribute
	}
	return "values(" + address + ")[*]." + attribute
}

func (s *scenario) output(name, value string) {
	s.write("%s", s.outputBlock(name, value))
}

func (s *scenario) outputBlock(name, value string) string {
	if s.secret {
		value += "\nsensitive = true"
	}
	return fmt.Sprintf("output \"@%s\" {\nvalue = %s\n}", name, value)
}
