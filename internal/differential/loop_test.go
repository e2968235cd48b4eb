package differential

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// loop is how the members of a family repeat.
type loop struct {
	argument, repeat string
	// key names the current instance, and position is the same as a number; that may be "".
	key, position string
	// current is the instance's element.
	current string
	// keyFormat spells the key of a position. The first is numbered firstKey.
	keyFormat string
	firstKey  int
}

func (l loop) counted() bool { return l.argument == "count" }

// indexKeyed has the spellings of a for_each that is keyed by position, over the list LIST.
var indexKeyed = map[string]loop{
	"index":    {repeat: "{ for i, v in LIST : i => v }"},
	"tostring": {repeat: "{ for idx, one in LIST : tostring(idx) => one }"},
	"template": {repeat: `{ for n, v in LIST : "${n}" => v }`},
	"range":    {repeat: "{ for i in range(length(LIST)) : i => LIST[i] }"},
	"zipmap":   {repeat: "zipmap(range(length(LIST)), LIST)"},
	"search":   {repeat: "{ for v in LIST : index(LIST, v) => v }"},
	"numerals": {repeat: "toset([for i in range(length(LIST)) : tostring(i)])", current: "LIST[each.key]"},
	"prefixed": {repeat: `{ for i, v in LIST : "disk-${i}" => v }`, keyFormat: `"disk-%d"`},
	"padded":   {repeat: `{ for i, v in LIST : format("%02d", i) => v }`, keyFormat: `"%02d"`},
	"from one": {repeat: "{ for i, v in LIST : i + 1 => v }", keyFormat: `"%d"`, firstKey: 1},
	"upstream": {repeat: "{ for row in ROWS : row.key => row }", current: "each.value.value", keyFormat: `"disk-%d"`},
}

func (s *scenario) drawLoop() {
	spelling := "count"
	if s.list != "" && s.chance(3) {
		spelling = s.pick(sortedKeys(indexKeyed)...)
	}
	if spelling == "search" && (s.unknown || s.secret) {
		spelling = "index" // A search would make the key unknown or sensitive too.
	}
	s.note("loop: " + spelling)
	condition := s.drawCondition(spelling == "count")
	// A list that is switched off by a conditional has its elements converted, which the original does too.
	if condition != "" && s.list != "" && !s.secretGuard && (spelling == "upstream" || spelling == "numerals" || s.chance(5)) {
		active := condition + " ? " + s.list + " : []"
		if s.list, condition, s.unfiltered = "("+active+")", "", ""; s.chance(2) {
			s.list = s.local("active", active)
		}
		s.note("guard on the list")
	}
	if spelling == "count" {
		s.drawCount(condition)
		return
	}
	l := indexKeyed[spelling]
	l.argument, l.key = "for_each", "each.key"
	if l.keyFormat == "" {
		l.keyFormat, l.position = `"%d"`, s.pick("each.key", "tonumber(each.key)")
	}
	if l.current == "" {
		l.current = "each.value"
	}
	if spelling == "upstream" {
		l.repeat = strings.Replace(l.repeat, "ROWS", s.local("rows", `[for i, v in `+s.list+` : { key = "disk-${i}", value = v }]`), 1)
	}
	if s.gaps = s.unfiltered != "" && strings.HasSuffix(l.repeat, "=> v }"); s.gaps {
		s.note("gaps in the positions")
		s.list, l.repeat = s.unfiltered, strings.TrimSuffix(l.repeat, "}")+"if v.size > 0 }"
	}
	l.repeat, l.current = strings.ReplaceAll(l.repeat, "LIST", s.list), strings.ReplaceAll(l.current, "LIST", s.list)
	if condition != "" && !s.nullWhenOff && !s.gaps && strings.HasSuffix(l.repeat, " }") && s.chance(2) {
		l.repeat = strings.TrimSuffix(l.repeat, "}") + "if " + condition + " }"
	} else if condition != "" {
		l.repeat = condition + " ? " + l.repeat + " : {}"
	}
	if s.chance(3) {
		l.repeat = s.local("by_index", l.repeat)
	}
	s.loop = l
}

func (s *scenario) drawCount(condition string) {
	count := s.count
	s.loop = loop{argument: "count", key: "count.index", position: "count.index", keyFormat: "%d"}
	if s.list != "" {
		count, s.current = "length("+s.list+")", s.element(s.list, "count.index")
	}
	forms := []string{"%[1]s ? %[2]s : 0", "%[1]s ? %[2]s : 0", "!(%[1]s) ? 0 : %[2]s"}
	if !s.nullWhenOff {
		forms = append(forms, "%[1]s && %[2]s > 0 ? %[2]s : 0", "%[2]s > 0 ? (%[1]s ? %[2]s : 0) : 0", "%[2]s * (%[1]s ? 1 : 0)", "(%[1]s ? 1 : 0) * %[2]s")
	}
	if condition != "" {
		count = fmt.Sprintf(s.pick(forms...), condition, count)
	}
	if s.chance(4) {
		count = s.local("count", count)
	}
	s.repeat = count
}

// drawCondition gives a condition that holds where the data is switched on, or "".
func (s *scenario) drawCondition(counted bool) string {
	guard := s.choose("guard", "none", "none", "none", "switch", "and", "negated", "null", "sensitive", "text", "local")
	flag := func(name string, value func(data) bool) string {
		return s.variable(name, "bool", s.secretGuard, func(d data) cty.Value { return cty.BoolVal(value(d)) })
	}
	on := func(d data) bool { return d.on }
	s.guarded, s.secretGuard = guard != "none", guard == "sensitive" && counted
	switch {
	case guard == "none":
		return ""
	// Validation reads a null that is written in the configuration, whatever guards it.
	case guard == "null" && s.nullable != "" && s.storage != "literal" && s.storage != "file":
		s.nullWhenOff = true
		return s.nullable + " != null"
	case guard == "and":
		return flag("create", func(data) bool { return true }) + " && " + flag("enabled", on)
	case guard == "negated":
		return "!" + flag("disabled", func(d data) bool { return !d.on })
	case guard == "text":
		return s.variable("mode", "string", false, func(d data) cty.Value { return cty.StringVal(fmt.Sprint(d.on)) }) + ` == "true"`
	case guard == "local":
		return s.local("create", flag("enabled", on)+" || "+flag("forced", func(data) bool { return false }))
	}
	return flag("enabled", on)
}

// here puts the current element and position into one of a shape's texts.
func (s *scenario) here(text string) string {
	return strings.NewReplacer("ITEM", s.current, "INDEX", s.position).Replace(text)
}
