package funcs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// formatVerb captures the width, the precision, the argument's number and the letter.
var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([a-zA-Z%])`)

func forecastFormat(args []cty.Value) error {
	return formattedSize(textOf(args[0]), args[1:], 1, operandSize).check()
}

func forecastFormatList(args []cty.Value) error {
	spreads := func(v cty.Value) bool { return isSequence(v.Type()) && !v.IsNull() }
	rows := 1.0
	if i := slices.IndexFunc(args, spreads); i >= 0 {
		rows = surface(args[i]).elements
	}
	return formattedSize(textOf(args[0]), args[1:], rows, func(operand cty.Value, letter string) (total size) {
		if !spreads(operand) {
			total.add(operandSize(operand, letter), rows)
			return total
		}
		for _, item := range bare(operand).Elements() {
			if total.add(operandSize(item, letter), 1); total.check() != nil {
				break
			}
		}
		return total
	}).check()
}

// formattedSize bounds the result of formatting rows times. sizeOf covers all rows of one operand.
func formattedSize(format string, operands []cty.Value, rows float64, sizeOf func(cty.Value, string) size) size {
	total := size{bytes: float64(len(format)) * rows, elements: float64(strings.Count(format, "%"))}
	if total.check() != nil {
		return total
	}
	next := 0
	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		width, precision, position, letter := verb[1], verb[2], verb[3], verb[4]
		if letter == "%" {
			continue
		}
		if position != "" {
			next = int(min(decimal(position), maxElements)) - 1
		}
		if next < 0 || next >= len(operands) {
			break
		}
		total.bytes += decimal(width) * rows
		if isNumericVerb(letter) {
			total.bytes += decimal(precision) * rows
		}
		if total.add(sizeOf(operands[next], letter), 1); total.check() != nil {
			break
		}
		next++
	}
	return total
}

func operandSize(operand cty.Value, letter string) size {
	if letter == "s" {
		return surface(operand)
	}
	if isNumericVerb(letter) {
		if number, err := convert.Convert(operand, cty.Number); err == nil {
			return surface(number)
		}
	}
	return measureEncoded(operand, 0)
}

func isNumericVerb(letter string) bool { return strings.ContainsAny(letter, "bdoxXeEfgG") }

// decimal reads digits, of which there may be none or very many.
func decimal(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64)
	return min(n, maxBytes+1)
}
