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
		lines = append(lines, some(addresses, 5)+" in "+rootLabel(group[0].Root, group[0].Environment)+": "+group[0].Cause)
	}
	for _, r := range all {
		if r.Remedy != "" && !slices.Contains(remedies, r.Remedy) {
			remedies = append(remedies, r.Remedy)
		}
	}
	return heading + Count(len(all), "object"), lines, remedies
}

func replacementsText(t *Terminal, all []Replacement) {
	if len(all) == 0 {
		return
	}
	heading, lines, remedies := replacementLines(all)
	t.Line(Bad, heading, ":")
	lines, rest := split(lines, t.serious)
	for _, line := range lines {
		t.Line(Bad, "    - ", line)
	}
	t.more(len(rest), "block")
	remedies, _ = split(remedies, t.serious)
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
	bullets(w, "> ", each(lines, Prose))
	bullets(w, "> ", each(remedies, Prose))
	fmt.Fprintln(w)
}
