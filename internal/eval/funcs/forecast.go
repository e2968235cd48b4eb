package funcs

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// forecast refuses arguments whose result would be past the limits, before memory is spent on it.
// The arguments may be marked. Invalid ones pass, for the function to report.
type forecast func(args []cty.Value) error

// forecasts covers the library functions whose result can be much larger than their arguments.
var forecasts = map[string]forecast{
	"concat":     forecastConcat,
	"csvdecode":  func(args []cty.Value) error { return forecastCSV(textOf(args[0])) },
	"flatten":    func(args []cty.Value) error { return size{elements: countLeaves(args[0])}.check() },
	"format":     forecastFormat,
	"formatlist": forecastFormatList,
	"indent":     forecastIndent,
	"join":       forecastJoin,
	"jsondecode": func(args []cty.Value) error { return forecastJSON(textOf(args[0])) },
	"jsonencode": func(args []cty.Value) error { return measureEncoded(args[0], 0).check() },
	"parseint":   forecastParseInt,
	"regexall":   forecastRegexAll,
	"setproduct": forecastSetProduct,
	"split":      forecastSplit,
	"yamldecode": func(args []cty.Value) error { return forecastYAML(textOf(args[0])) },
	"yamlencode": func(args []cty.Value) error { return measureEncoded(args[0], 2).check() },
}

func textOf(v cty.Value) string { return bare(v).AsString() }

func forecastConcat(args []cty.Value) error {
	var total size
	for _, list := range args {
		total.elements += surface(list).elements
	}
	return total.check()
}

func countLeaves(v cty.Value) (count float64) {
	if v = bare(v); !isSequence(v.Type()) || v.IsNull() || !v.IsKnown() {
		return 1
	}
	for _, item := range v.Elements() {
		if count += countLeaves(item); count > maxElements {
			break
		}
	}
	return count
}

func forecastIndent(args []cty.Value) error {
	spaces, _ := bare(args[0]).AsBigFloat().Float64()
	text := textOf(args[1])
	// The padding is built even for a single line.
	return size{bytes: float64(len(text)) + spaces*float64(max(1, strings.Count(text, "\n")))}.check()
}

func forecastJoin(args []cty.Value) error {
	var total size
	for _, list := range args[1:] {
		total.add(measure(list), 1)
	}
	total.add(surface(args[0]), max(0, total.elements-1))
	return total.check()
}

func forecastParseInt(args []cty.Value) error {
	return size{hugeNumber: surface(args[0]).bytes > maxExponent}.check()
}

func forecastSplit(args []cty.Value) error {
	return size{elements: float64(strings.Count(textOf(args[1]), textOf(args[0])) + 1)}.check()
}

func forecastRegexAll(args []cty.Value) error {
	pattern, text := textOf(args[0]), textOf(args[1])
	groups := max(1, strings.Count(pattern, "("))
	if most := float64(len(text)+1) * float64(groups); most <= maxElements {
		return nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	perMatch := max(1, re.NumSubexp())
	matches := re.FindAllStringIndex(text, maxElements/perMatch+1)
	return size{elements: float64(len(matches) * perMatch)}.check()
}

func forecastSetProduct(args []cty.Value) error {
	rows := 1.0
	for _, factor := range args {
		rows = min(rows*surface(factor).elements, maxElements+1)
	}
	if rows == 0 {
		return nil
	}
	var cells size
	for _, factor := range args {
		cells.add(measure(factor), rows/surface(factor).elements)
	}
	const usualRowWidth = 4
	cells.elements = max(rows, cells.elements/usualRowWidth)
	return cells.check()
}
