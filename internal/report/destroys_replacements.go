package report

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
)

type Replacement struct {
	Root        string `json:"root"`
	Environment string `json:"environment,omitempty"`
	Address     string `json:"address"`
	Cause       string `json:"cause"`
	Certain     bool   `json:"certain"`
	Remedy      string `json:"remedy,omitempty"`
}

func (p Paths) replacement(r finding.Replacement) Replacement {
	r.Root = p.Relative(r.Root)
	return Replacement(r)
}

// replacementLines has a line for each block and cause, and then the ways out.
func replacementLines(all []Replacement) (heading string, lines, remedies []string) {
	heading = "The next plan will replace "
	if slices.ContainsFunc(all, func(r Replacement) bool { return !r.Certain }) {
		heading = "The next plan may replace "
	}
	alike := func(r Replacement) string {
		return fmt.Sprint([]string{r.Root, r.Environment, instanceKey.ReplaceAllString(r.Address, ""), r.Cause})
	}
	for _, group := range groupBy(all, alike) {
		addresses := each(group, func(r Replacement) string { return r.Address })
		lines = append(lines, some(addresses, 5)+" in "+place(group[0].Root, group[0].Environment)+": "+group[0].Cause)
	}
	for _, r := range all {
		if r.Remedy != "" && !slices.Contains(remedies, r.Remedy) {
			remedies = append(remedies, r.Remedy)
		}
	}
	if len(lines) > destroysInFull {
		lines = append(lines[:destroysInFull], "and in "+Count(len(lines)-destroysInFull, "more block")+"; the JSON report has them all")
	}
	return heading + Count(len(all), "object"), lines, remedies
}

func replacementsText(t *Terminal, all []Replacement) {
	if len(all) == 0 {
		return
	}
	heading, lines, remedies := replacementLines(all)
	t.Line(Bad, heading, ":")
	for _, line := range lines {
		t.Line(Bad, "    - ", line)
	}
	for _, remedy := range remedies {
		t.field("next", remedy)
	}
	t.blank()
}

func replacementsMarkdown(w *page, all []Replacement) {
	if len(all) == 0 {
		return
	}
	heading, lines, remedies := replacementLines(all)
	fmt.Fprintf(w, "> [!CAUTION]\n> %s.\n", heading)
	bullets(w, "> ", each(slices.Concat(lines, remedies), Prose))
	fmt.Fprintln(w)
}
