package state

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

const sample = `{"version": 4, "serial": 12, "lineage": "abc", "outputs": {"o": {"value": [1.5e3, true, null]}}, "resources": [
  {"module": "module.m[\"é😀\"]", "mode": "data", "type": "t", "name": "d", "instances": [{"attributes": {"id": "é😀\u00e9\n"}}]},
  {"mode": "managed", "type": "t", "name": "none", "instances": []},
  {"mode": "managed", "type": "t", "name": "a", "instances": [
    {"index_key": "10", "attributes": {"n": -12.5}}, {"index_key": "9", "status": "tainted"},
    {"index_key": 10, "deposed": "00ab"}, {"index_key": 10}]}]}`

func TestAddresses(t *testing.T) {
	s := mustParse(t, sample)
	want := []string{`t.a[10]`, `t.a[10] deposed`, `t.a["9"] tainted`, `t.a["10"]`, `module.m["é😀"].data.t.d`}
	if got := addresses(s); !slices.Equal(got, want) || len(s.Resources) != 2 || s.Serial != 12 || s.Lineage != "abc" {
		t.Errorf("got %q in %+v", got, s)
	}
}

func TestEncodingsAndSources(t *testing.T) {
	want := describe(mustParse(t, sample))
	windows := "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n") + "\r\n"
	for name, text := range map[string]string{
		"UTF-8": sample, "BOM and CRLF": windows,
		"UTF-16 LE": inUTF16(windows, binary.LittleEndian), "UTF-16 LE without BOM": inUTF16(sample, binary.LittleEndian),
		"UTF-16 BE": inUTF16(windows, binary.BigEndian), "UTF-16 BE without BOM": inUTF16(sample, binary.BigEndian),
	} {
		path := filepath.Join(t.TempDir(), "state")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for source, read := range map[string]func() (*State, error){
			"Parse":    func() (*State, error) { return Parse("state", []byte(text)) },
			"Read":     func() (*State, error) { return Read("state", iotest.OneByteReader(strings.NewReader(text))) },
			"ReadFile": func() (*State, error) { return ReadFile(path) },
		} {
			if s, err := read(); err != nil || describe(s) != want {
				t.Errorf("%s of %s: %v, %+v", source, name, err, s)
			}
		}
	}
}

func TestAChunkMayEndAnywhere(t *testing.T) {
	want := describe(mustParse(t, sample))
	for inFirst := range len(sample) + 1 {
		s, err := Read("state", io.MultiReader(strings.NewReader(strings.Repeat(" ", firstChunk-inFirst)+sample)))
		if err != nil || describe(s) != want {
			t.Fatalf("after %q: %v", sample[:inFirst], err)
		}
	}
}

func wantCode(t *testing.T, err error, code string) finding.Reason {
	t.Helper()
	reason, ok := errors.AsType[*finding.Reason](err)
	if !ok || reason.Code != code || reason.At.File == "" || reason.Remedy == "" {
		t.Fatalf("got %#v, want a reason %q with a file and a remedy", err, code)
	}
	if code == finding.CodeNoState && (!strings.Contains(reason.Cause, "no state") || !strings.Contains(reason.Remedy, "--state")) {
		t.Errorf("the wording is %q", err)
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%q quotes the state", err)
	}
	return *reason
}

func withAttributes(attributes string) string {
	return rawState(rawResource("t", `{"attributes": `+attributes+`}`))
}

var refused = map[string][]string{
	finding.CodeNoState: {"", " \n", "\ufeff", "\xff\xfe", "\xff\xfe\r\x00\n\x00"},
	finding.CodeEmptyState: {rawState(""), rawState(rawResource("t", "")), `{"version": 4}`, `{"version": 4, "resources": null}`,
		`{"format_version":"1.0"}`, `{"format_version":"1.0","values":{"outputs":{},"root_module":{}}}`},
	finding.CodeEncryptedState: {`{"serial":1,"lineage":"x","meta":{},"encrypted_data":"hunter2","encryption_version":"v0"}`},
	finding.CodeOldState: {`{"version":3,"modules":[{"resources":{"t.a":{}}}]}`, `{"version":1,"modules":[]}`,
		`{"version":3,"backend":{},"modules":[{"resources":{"t.a":{}}}]}`},
	finding.CodeBackendPointer: {`{"version":3,"backend":{"config":{"password":"hunter2"}}}`, `{"version":3,"terraform_version":"1.15.5"}`,
		`{"version":3,"lineage":"x","backend":{},"modules":[{"path":["root"],"resources":{}}]}`},
	finding.CodePlanNotState: {"PK\x03\x04hunter2", `{"format_version":"1.2","variables":{"p":{"value":"hunter2"}},"prior_state":{}}`},
	finding.CodeInvalidState: {"hunter2", `["hunter2"]`, `{}`, `{"hunter2": 1}`, `{"version": 5}`, `{"version": "hunter2"}`, `{"version": 4.5}`, `{"version": 4,}`,
		`{"format_version":"2.0"}`, `{"format_version":"1.0","valid":true}`, sample + "hunter2", sample + "\x00", sample + sample,
		`{"format_version":"1.0","values":{"root_module":{"child_modules":[{}]}}}`,
		withAttributes(`"hunter2"`), withAttributes(`{"a": hunter2}`), withAttributes(`{"a": "hunter2\x"}`), withAttributes(`{"a": 01}`),
		withAttributes(`{"a": [1,]}`), withAttributes("{\"a\": \"hunter2\xe9\"}"), withAttributes("{\"a\": \"hunter2\n\"}"),
		rawState(`null`), rawState(rawResource("hunter2 {", "{}")), rawState(rawResource("t", "{}, {}")), rawState(rawResource("t", "null")),
		rawState(rawResource("t", `{"index_key": "hunter2"}`) + "," + rawResource("t", `{"index_key": "hunter2"}`)),
		rawState(rawResource("t", `{"index_key": -1}`)), rawState(rawResource("t", `{"index_key": 1.5}`)), rawState(rawResource("t", `{"index_key": ["hunter2"]}`)),
		strings.Replace(sample, "module.m", "hunter2.m", 1), strings.Replace(sample, `"data"`, `"hunter2"`, 1)},
	finding.CodeLimit: {withAttributes(`{"a":` + strings.Repeat("[", 100_000)), withAttributes(`{"a": 1e999999999}`),
		withAttributes(`{"a": ` + strings.Repeat("9", 5000) + `}`), strings.Replace(sample, "module.m", strings.Repeat("module.m.", 10_000), 1),
		`{"values":{"root_module":` + strings.Repeat(`{"child_modules":[`, 100_000)},
}

func TestRefusals(t *testing.T) {
	for code, texts := range refused {
		for _, text := range texts {
			t.Run(code, func(t *testing.T) {
				t.Logf("%.200q", text)
				_, err := Parse("state", []byte(text))
				wantCode(t, err, code)
				_, err = Read("state", io.MultiReader(strings.NewReader(text)))
				wantCode(t, err, code)
			})
		}
	}
}

func TestAStateThatIsCutOffIsNeverAccepted(t *testing.T) {
	for length := 1; length < len(sample); length++ {
		_, err := Parse("state", []byte(sample[:length]))
		if reason := wantCode(t, err, finding.CodeInvalidState); !strings.Contains(reason.Cause, "cut off") {
			t.Fatalf("%q: %v", sample[:length], err)
		}
	}
}

func TestAnErrorGivesTheLine(t *testing.T) {
	_, err := Read("state", io.MultiReader(strings.NewReader(strings.Repeat("\n", 3*firstChunk)+withAttributes("{\n\"a\": ?\n}"))))
	if line := wantCode(t, err, finding.CodeInvalidState).At.Line; line != 3*firstChunk+2 {
		t.Errorf("line %d", line)
	}
}

func TestFilesThatHoldNoState(t *testing.T) {
	dir := t.TempDir()
	paths := map[string]string{filepath.Join(dir, "absent"): finding.CodeNoState, dir: finding.CodeUnreadableState}
	if runtime.GOOS != "windows" { // Which has no sparse files by default either.
		huge := filepath.Join(dir, "huge")
		if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, maxSize+1)); err != nil {
			t.Fatal(err)
		}
		paths[huge], paths["/dev/zero"] = finding.CodeLimit, finding.CodeLimit
	}
	for path, code := range paths {
		_, err := ReadFile(path)
		wantCode(t, err, code)
	}
	_, err := Read("-", io.MultiReader(strings.NewReader(sample), iotest.ErrReader(io.ErrUnexpectedEOF)))
	wantCode(t, err, finding.CodeUnreadableState)
}

func TestAStreamStopsAtTheSizeLimit(t *testing.T) {
	_, err := readDocument("-", &stream{source: strings.NewReader(sample), read: maxSize - 100})
	wantCode(t, err, finding.CodeLimit)
}

func FuzzPlainModuleAgreesWithHCL(f *testing.F) {
	for _, seed := range []string{`module.a`, `module.a-b[0].module.é["x.y"]`, `module.a["]"]`, `module.a["\"]"]`, `module.a["$${x}"]`,
		`module.a[""]`, `module.a["]`, `module.a[-1]`, `module.a[007]`, `module.a.t.b`, `module.a[0][1]`, `module.a.`, `module.1`, "module.a[\"e\u0301\"]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := parsePlainModule(text); ok && utf8.ValidString(text) {
			if want, err := addr.Parse(text); err != nil || !slices.Equal(got, want) {
				t.Errorf("got %s; HCL gives %s, %v", got, want, err)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(inUTF16(sample, binary.LittleEndian)))
	for _, texts := range refused {
		for _, text := range texts {
			f.Add([]byte(text[:min(len(text), 2000)]))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		s, err := Parse("state", src)
		if err != nil {
			if _, ok := errors.AsType[*finding.Reason](err); !ok {
				t.Fatalf("%#v is no reason", err)
			}
			return
		}
		if _, wide := utf16Order(src); !wide && !json.Valid(bytes.TrimPrefix(src, []byte(utf8BOM))) {
			t.Fatal("accepted what is not JSON")
		}
		for _, r := range s.Resources {
			for _, o := range r.Objects {
				o.Attributes()
			}
		}
	})
}
