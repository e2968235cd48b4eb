package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/transform"
)

func TestCopiesOfAHazardAreFoldedForPeopleOnly(t *testing.T) {
	result := &transform.Result{}
	for i := range 40 {
		cause := "copied cause"
		if i == 20 {
			cause = "lone cause"
		}
		at := transform.Location{File: filepath.Join(top(t), fmt.Sprint("root", i), "main.tf"), Line: 1}
		result.Hazards = append(result.Hazards, transform.Hazard{Rule: "module-depends-on", Address: "module.app", Cause: cause, At: at})
	}
	for _, command := range []string{"scan", "migrate"} {
		for format, copies := range map[Format]int{Text: 1, Markdown: 1, JSON: 39, SARIF: 39, GitHub: 39} {
			got := render(t, Run{Command: command, Result: result}, format)
			if strings.Count(got, "copied cause") != copies || strings.Count(got, "lone cause") != 1 {
				t.Errorf("%s as %s should give the copied cause %d times, and the other once:\n%s", command, format, copies, got)
			}
			if copies == 1 && (!strings.Contains(got, "root5/main.tf:1") || !strings.Contains(got, "and 33 more")) {
				t.Errorf("%s as %s does not say where the copies are:\n%s", command, format, got)
			}
		}
	}
}
