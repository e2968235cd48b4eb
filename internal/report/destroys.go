package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Up to this many destroys in one environment get a line each. More get a line for each block.
const destroysInFull = 30

var (
	instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|\d+)\]`)
	lastIndex   = regexp.MustCompile(`^(.*)\["?(\d{1,9})"?\]$`)
)

// destroyList is what the next plan destroys in one environment.
type destroyList struct {
	heading string
	lines   []string
}

func (d *Document) destroyLists() []destroyList {
	var lists []destroyList
	for _, group := range groupBy(d.Destroys, func(x Destroy) string { return x.Root + "\x00" + x.Environment }) {
		list := destroyList{heading: "in " + joined(", with ", rootLabel(group[0].Root, group[0].Environment), d.variablesOf(group[0]))}
		if len(group) <= destroysInFull {
			list.lines = each(group, Destroy.String)
		} else {
			list.lines = each(groupBy(group, blockOf), summarizeBlock)
		}
		lists = append(lists, list)
	}
	return lists
}

func (d *Document) variablesOf(x Destroy) string {
	for _, root := range d.Roots {
		for _, environment := range root.Environments {
			if root.Dir == x.Root && environment.Name == x.Environment {
				return environment.variables()
			}
		}
	}
	return ""
}

func (x Destroy) String() string {
	text := x.Address
	if x.MovedTo != "" {
		text += ", moved to " + x.MovedTo + " in case its item is still wanted"
	}
	if x.Successor != "" {
		text += "; " + x.Successor + " is new at its position, so an update may have become a replacement"
	}
	return text
}

func blockOf(x Destroy) string { return instanceKey.ReplaceAllString(x.Address, "") }

func summarizeBlock(group []Destroy) string {
	if len(group) == 1 {
		return group[0].String()
	}
	text := Count(len(group), "object") + ": " + some(positionRanges(group), 8)
	replaced := slices.DeleteFunc(slices.Clone(group), func(x Destroy) bool { return x.Successor == "" })
	if len(replaced) > 0 {
		text += fmt.Sprintf("; for %d of them an update may have become a replacement, as %s is new at the position of %s", len(replaced), replaced[0].Successor, replaced[0].Address)
	}
	return text
}

// positionRanges folds a[1], a[2], a[3] into a[1..3].
func positionRanges(group []Destroy) []string {
	var names, prefixes []string
	positions := map[string][]int{}
	for _, x := range group {
		match := lastIndex.FindStringSubmatch(x.Address)
		if match == nil {
			names = append(names, x.Address)
			continue
		}
		if positions[match[1]] == nil {
			prefixes = append(prefixes, match[1])
		}
		position, _ := strconv.Atoi(match[2])
		positions[match[1]] = append(positions[match[1]], position)
	}
	for _, prefix := range prefixes {
		sorted := slices.Compact(slices.Sorted(slices.Values(positions[prefix])))
		var runs []string
		for start, end := 0, 1; start < len(sorted); start, end = end, end+1 {
			for end < len(sorted) && sorted[end] == sorted[end-1]+1 {
				end++
			}
			run := strconv.Itoa(sorted[start])
			if end-start > 1 {
				run += ".." + strconv.Itoa(sorted[end-1])
			}
			runs = append(runs, run)
		}
		names = append(names, prefix+"["+strings.ReplaceAll(some(runs, 20), ", ", ",")+"]")
	}
	return names
}

// groupBy keeps the order in which each key first appears.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}
