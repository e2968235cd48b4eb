package report

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/tfmod/tfmod/internal/testenv"
	"github.com/tfmod/tfmod/transform"
)

// sarifSchema takes the OASIS schema from go-sarif's source. That package validates only
// its own structs, and a detour through them would drop unknown fields and add defaults.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	dir, err := exec.Command(testenv.Tool(t, "go"), "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	text := source[strings.IndexByte(string(source), '`')+1 : strings.LastIndexByte(string(source), '`')]
	schema, err := gojsonschema.NewSchema(gojsonschema.NewBytesLoader(text))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIFFitsItsSchema(t *testing.T) {
	schema := sarifSchema(t)
	faults := func(log string) []gojsonschema.ResultError {
		result, err := schema.Validate(gojsonschema.NewStringLoader(log))
		if err != nil {
			t.Fatal(err)
		}
		return result.Errors()
	}
	full := render(t, Run{Command: "scan", Version: "v1", Result: sample(top(t))}, SARIF)
	for _, log := range []string{full, render(t, Run{Command: "scan", Result: &transform.Result{}}, SARIF), planted(t, "scan", " é#%\n", SARIF)} {
		if found := faults(log); len(found) > 0 {
			t.Errorf("%v in\n%s", found, log)
		}
	}
	if len(faults(strings.Replace(full, `"ruleId"`, `"rule_id"`, 1))) == 0 {
		t.Error("the schema accepts a misspelt field")
	}
}

func TestSARIFHasTheFindingsAndTheErrors(t *testing.T) {
	result := sample(top(t))
	result.Blocks[0].At.File = filepath.Join(result.Top, "my dir", "main.tf")
	var log sarif.Report
	if err := json.Unmarshal([]byte(render(t, Run{Command: "scan", Result: result}, SARIF)), &log); err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0]
	var got []string
	for _, r := range run.Results {
		got = append(got, *run.Tool.Driver.Rules[r.RuleIndex].ID+" "+r.Level+" "+*r.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	}
	if want := "positional-block error my%20dir/main.tf, positional-block error main.tf, module-depends-on warning main.tf"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if *run.Invocations[0].ExecutionSuccessful {
		t.Error("a scan with a broken file counts as successful")
	}
}
