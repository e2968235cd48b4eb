package report

import (
	"fmt"
	"io"
	"strings"
)

// rule describes a kind of finding. docs/scan.md lists them.
type rule struct{ id, summary, help string }

var rules = []rule{
	{positionalRule, "Instances are named by their position in a list", "Removing or reordering one item replaces the objects after it. Run `tfmod migrate` to key the block by its items and to write the moved blocks."},
	{"module-depends-on", "depends_on on a module call defers the module's data sources", "They are read at apply, so whatever uses them may be replaced. Pass a value from the dependency as an input instead."},
	{"data-reads-back", "A data source reads back a resource of the same configuration", "While that resource has a pending change, the data is unknown and whatever uses it may be replaced. Refer to the resource itself."},
	{"accidental-key", "A key is unique only by accident", "A later item can collide with it. Make the key from every loop that builds the collection."},
	{"unknown-key", "A key is unknown on an empty state", "The first plan of a new deployment fails, as does a plan that replaces the key's source. Make the key from configuration."},
	{"position-as-data", "A position in a list decides an argument", "An edit of the list changes other items, though their keys stay. Run `tfmod migrate --pin`, which writes today's choices down."},
	{"missing-objects", "State does not cover the configuration", "Declared instances have no object, so a plan creates them and may fail with \"already exists\". Check the workspace, or import them."},
	{"no-backend", "A repository that deploys from CI has no backend", "Each run starts from an empty state and tries to create everything again. Configure a backend."},
}

// alert is a finding as code scanners and CI runners take it.
type alert struct {
	rule, address, message string
	at                     Location
}

func (d *Document) alerts() []alert {
	return append(d.blockAlerts(), each(d.Hazards, func(h Hazard) alert { return copiedHazard{Hazard: h}.alert() })...)
}

func (d *Document) blockAlerts() []alert {
	var alerts []alert
	for _, b := range d.Blocks {
		if b.isFinding() && (!d.Written || b.Reason != nil) {
			message := joined("; ", b.Address+" is keyed by position. `tfmod migrate` "+b.forecast(), b.remedy())
			alerts = append(alerts, alert{positionalRule, b.Address, message + ".", b.At})
		}
	}
	return alerts
}

// destroyWarnings has a sentence for each environment in which the next plan destroys something.
func (d *Document) destroyWarnings() []string {
	return each(d.destroyLists(), func(list destroyList) string {
		return "The next plan " + list.heading + ", will destroy: " + strings.Join(list.lines, ". ") + "."
	})
}

var (
	commandData     = strings.NewReplacer("%", "%25")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotations writes the workflow commands of GitHub Actions.
func (d *Document) annotations(w io.Writer) {
	annotate := func(level, title, message string, at Location) {
		var properties []string
		if at.File != "" {
			properties = append(properties, "file="+commandProperty.Replace(Plain(at.File)))
		}
		if at.Line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d", at.Line))
		}
		if at.Column > 0 {
			properties = append(properties, fmt.Sprintf("col=%d", at.Column))
		}
		properties = append(properties, "title="+commandProperty.Replace(Plain("tfmod "+title)))
		lines := each(strings.Split(message, "\n"), func(line string) string { return commandData.Replace(Plain(line)) })
		fmt.Fprintf(w, "::%s %s::%s\n", level, strings.Join(properties, ","), strings.Join(lines, "%0A"))
	}
	for _, warning := range d.destroyWarnings() {
		annotate("error", "destroy ahead", warning, Location{})
	}
	for _, a := range d.alerts() {
		annotate(a.level(), a.rule, a.message, a.at)
	}
	for _, gap := range d.Gaps {
		annotate("warning", gap.Code, notRead+joined("; ", gap.Cause, gap.Remedy), gap.At)
	}
	for _, reason := range d.Errors {
		annotate("error", reason.Code, joined("; ", reason.Cause, reason.Remedy), reason.At)
	}
}

// level is an error for what fails a scan.
func (a alert) level() string {
	if a.rule == positionalRule {
		return "error"
	}
	return "warning"
}
