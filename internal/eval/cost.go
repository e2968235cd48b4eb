package eval

import (
	"math/bits"
	"regexp/syntax"
	"strings"
)

// stepsOfBuiltIn is charged before the call, which nothing can interrupt.
func stepsOfBuiltIn(name string, args []*Value) int {
	weight := 0
	for _, arg := range args {
		weight += 1 + arg.ctyWeight()
	}
	steps := stepsOfCty * (3 + weight)
	switch {
	case name == "yamlencode" || name == "yamldecode":
		steps *= 3
	case len(args) < 2:
	case name == "regex" || name == "regexall":
		steps += stepsToMatch(args[0].text, args[1].text)
	case name == "replace" && strings.HasPrefix(args[1].text, "/"):
		steps += stepsToMatch(args[1].text, args[0].text)
	case name == "setunion" || name == "setintersection" || name == "setsubtract":
		steps *= 3 // They convert their sets, and build others.
	}
	return steps
}

// stepsToMatch grows with the text times the compiled pattern, whose size matters only for a long text.
func stepsToMatch(pattern, text string) int {
	const shortText, instructionsPerStep = 256, 8
	instructions := len(pattern)
	if len(text) > shortText {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			program, _ := syntax.Compile(parsed.Simplify()) // It has no errors to give.
			instructions = len(program.Inst)
		}
	}
	return stepsOfPattern + min(len(text)*(3+instructions/instructionsPerStep), maxSteps)
}

// ctyWeight is the weight of a value to cty, which sorts a set each time that it walks it.
func (v *Value) ctyWeight() int {
	if v.Len() == 0 {
		return int(v.weight)
	}
	if v.shared.ctyWeight == 0 {
		weight := 0
		for _, item := range v.items {
			weight += item.ctyWeight() + 1
		}
		if comparisons := bits.Len(uint(v.Len())); v.kind == Set && v.items[0].IsString() {
			weight *= 1 + comparisons/2
		} else if v.kind == Set {
			weight *= 1 + comparisons*weightOfPrinting
		}
		v.shared.ctyWeight = min(weight, maxSteps)
	}
	return v.shared.ctyWeight
}

// stepsToConvert is what it costs to rebuild a value at every depth. What a set holds is printed too, for its order.
func stepsToConvert(v *Value, inSet bool) int {
	steps := stepsOfElement
	switch {
	case !inSet || v.IsString():
	case v.kind == Primitive && !v.IsBool() && !v.plain.AsBigFloat().IsInt():
		steps = stepsOfFraction
	default:
		steps = stepsOfCty
	}
	if v.IsMapping() {
		steps += stepsOfMapping
	}
	for _, item := range v.Parts() {
		steps += stepsToConvert(item, inSet || v.kind == Set)
	}
	return steps
}

// stepsOfStructural is what a call cost: little if it only picks, and otherwise a share for each element.
func stepsOfStructural(name string, args []*Value, result *Value) int {
	switch name {
	case "lookup":
		if key, _ := args[1].Text(); args[0].kind == Map && result.Len() > 0 {
			if _, found := args[0].find(key); !found {
				return stepsToConvert(result, false)
			}
		}
		return 1
	case "length", "element", "index", "contains", "one", "coalescelist":
		return 1
	case "concat", "slice", "reverse", "values", "flatten":
		if name == "concat" && result.kind == List {
			return stepsToConvert(result, false)
		}
		return stepsOfElement + result.Len()/4
	case "coalesce", "setproduct":
		return 2 * stepsToConvert(result, false)
	case "tolist", "toset", "tomap", "distinct", "chunklist", "setunion", "setintersection", "setsubtract":
		steps := stepsOfElement
		for _, arg := range args {
			steps += stepsToConvert(arg, result.kind == Set || name == "distinct")
		}
		return steps
	}
	elements := result.Len()
	for _, arg := range args {
		elements += arg.Len()
	}
	return stepsOfElement * (1 + elements/2)
}

// stepsToSearch is what it costs to hash the elements of a list, the first time that one is looked for.
func stepsToSearch(name string, args []*Value) int {
	if name != "contains" && name != "index" || len(args) != 2 || !args[0].IsSequence() {
		return 0
	}
	if args[0].shared.positions != nil {
		return stepsOfElement
	}
	return stepsOfElement * (2 + 2*args[0].Len())
}
