package fleet

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestLists(t *testing.T) {
	list := "# The fleet\r\n\r\nrepos/*  # all\r\nrepos/dns/\r\nteam b/DNS\r\n" +
		"https://ci:letmein@example.com/acme/net.git\r\ngit@example.com:other/net.git\r\nhttps://example.com/acme/net\r\nssh://git@example.com/acme/..\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	if err != nil {
		t.Fatal(err)
	}
	s := newTestFleet(t)
	for _, name := range []string{"repos/dns/a", "repos/iam/a", "repos/.hidden/a", "repos/README.md", "team b/DNS/a"} {
		s.write(name, "")
	}
	for _, content := range []string{list, "\ufeff" + list, utf16, strings.ReplaceAll(list, "\n", "")} {
		s.write("fleet", content)
		targets, _, err := new(s.options(s.path("fleet"))).list()
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, target := range targets {
			names = append(names, target.Name)
			if strings.Contains(target.source(), "letmein") {
				t.Errorf("the source %s has the password", target.source())
			}
		}
		s.equal(strings.Join(names, ", "), "__, acme+net, iam, other+net, repos+dns, team b+DNS")
	}

	// As a shell expands repos/*.
	targets, notes, err := new(s.options(s.path("repos/README.md"), s.path("repos/dns"))).list()
	if err != nil || len(targets) != 1 || len(notes) != 1 {
		t.Errorf("got %v, %v, %v", targets, notes, err)
	}
}

func TestGitSources(t *testing.T) {
	for source, want := range map[string]string{
		"git::https://example.com/acme/net.git//modules/vpc?ref=v1": "acme/net modules/vpc",
		"git::ssh://git@example.com:2222/acme/net":                  "acme/net .",
		"git@github.com:Acme/Net.git//vpc/":                         "acme/net vpc",
		"github.com/acme/net/vpc?ref=main":                          "acme/net vpc",
		"github.com/acme/net//vpc":                                  "acme/net vpc",
		"git::https://dev.azure.com/org/My%20Team/_git/net//vpc":    "my team/net vpc",
		"git::file:///srv/git/net//vpc":                             "git/net vpc",
		"git::git@example.com:acme/net.git//${local.name}":          "acme/net *",
		"https://example.com/acme/net.zip//vpc":                     "",
		"acme/net/aws":                                              "",
		"../net":                                                    "",
		"":                                                          "",
	} {
		got := ""
		if c, ok := parseSource(source); ok {
			got = c.Repository + " " + c.Folder
		}
		if got != want {
			t.Errorf("%q is %q, want %q", source, got, want)
		}
	}
}
