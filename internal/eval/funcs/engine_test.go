package funcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

var engines = []string{"tofu", "terraform"}

// call is a line of testdata/calls.txt, which explains the notation.
type call struct {
	expr   string
	engine string
	fails  bool
}

func readCalls(t *testing.T) []call {
	t.Helper()
	text, err := os.ReadFile("testdata/calls.txt")
	if err != nil {
		t.Fatal(err)
	}
	var calls []call
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var c call
		if engine, rest, _ := strings.Cut(line, ": "); slices.Contains(engines, engine) {
			c.engine, line = engine, rest
		}
		c.expr, c.fails = strings.CutPrefix(line, "! ")
		calls = append(calls, c)
	}
	return calls
}

func TestCallsAgreeWithEngines(t *testing.T) {
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			calls := slices.DeleteFunc(readCalls(t), func(c call) bool { return c.engine != "" && c.engine != engine })
			exprs := make([]string, len(calls))
			for i, c := range calls {
				exprs[i] = c.expr
			}
			dir := moduleWithFiles(t)
			want, got := askConsole(t, engine, dir, exprs), askTable(t, New(dir), exprs)
			for i, c := range calls {
				if got[i] != want[i] {
					t.Errorf("%s\n got %v\nwant %v", c.expr, got[i], want[i])
				} else if failed := want[i] == (outcome{}); failed != c.fails {
					t.Errorf("%s\nfailed = %t on both sides, unlike what the table says", c.expr, failed)
				}
			}
			t.Logf("%d expressions", len(calls))
		})
	}
}

func allNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(pure)), maps.Keys(New("/").rooted()))
	slices.Sort(names)
	return names
}

func TestEveryFunctionHasASuccessfulCall(t *testing.T) {
	called := map[string]bool{}
	for _, c := range readCalls(t) {
		if name, _, _ := strings.Cut(c.expr, "("); !c.fails && c.engine != "terraform" {
			called[name] = true
		}
	}
	for _, name := range allNames() {
		if !called[name] {
			t.Errorf("testdata/calls.txt has no successful call of %s", name)
		}
	}
}

func TestNamesCoverTheEngines(t *testing.T) {
	absent := []string{"timestamp", "plantimestamp", "uuid", "bcrypt", "try", "can", "convert"}
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			var metadata struct {
				Signatures map[string]json.RawMessage `json:"function_signatures"`
			}
			dir := t.TempDir()
			if err := json.Unmarshal([]byte(runEngine(t, engine, dir, "", "metadata", "functions", "-json")), &metadata); err != nil {
				t.Fatal(err)
			}
			if len(metadata.Signatures) == 0 {
				t.Fatal("the engine lists no functions")
			}
			table := New(dir)
			for name := range metadata.Signatures {
				want := !slices.Contains(absent, strings.TrimPrefix(name, "core::"))
				if _, found := table.Lookup(name); found != want {
					t.Errorf("Lookup(%q) found = %t", name, found)
				}
			}
		})
	}
}

// moduleWithFiles returns a directory whose name would go wrong as part of a pattern.
func moduleWithFiles(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "the [root] {é}")
	writeFiles(t, dir, map[string]string{
		"../outside.txt":      "outside",
		"hello.txt":           "Héllo\r\n",
		"empty.txt":           "",
		"bom.txt":             "\ufeffbom",
		"binary.dat":          "\xff\x00\xfe",
		"tree/a.txt":          "a",
		"tree/b.json":         `{"b": [1, 2]}`,
		"tree/.hidden":        "h",
		"tree/sub/c.txt":      "c",
		"tree/sub/deep/d.txt": "d",
		"tpl/hello":           "Hello, ${name}!",
		"tpl/value":           "${v}",
		"tpl/loop":            "%{ for i, x in items ~}\n${i}=${upper(x)}\n%{ endfor ~}\n",
		"tpl/branch":          "%{ if on }${a}%{ else }${b}%{ endif }",
		"tpl/file":            `${file("hello.txt")}`,
		"tpl/try":             `${try(v.missing, "fallback")} ${can(v.missing)} ${core::upper("x")}`,
		// An if directive would not end this: both of its branches are evaluated.
		"tpl/countdown": `${n}%{ for m in n > 0 ? [n - 1] : [] } ${templatefile("tpl/countdown", { n = m })}%{ endfor }`,
		"tpl/broken":    "${",
		"tpl/bom":       "\ufeff${v}!",
	})
	writeFiles(t, dir, rsaFiles(t))
	for link, target := range map[string]string{"links/file": "../hello.txt", "links/dir": "../tree/sub", "dangling/link": "nowhere"} {
		path := filepath.Join(dir, link)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path)); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
	return dir
}

func rsaFiles(t *testing.T) map[string]string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	message, messageErr := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte("message")) //nolint:staticcheck // rsadecrypt is defined by this padding.
	pkcs8, pkcs8Err := x509.MarshalPKCS8PrivateKey(key)
	openSSH, openSSHErr := ssh.MarshalPrivateKey(key, "")
	if err := errors.Join(messageErr, pkcs8Err, openSSHErr); err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"rsa/message": string(message),
		"rsa/pkcs1":   string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		"rsa/pkcs8":   string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8})),
		"rsa/openssh": string(pem.EncodeToMemory(openSSH)),
	}
}
