package project

import (
	"maps"
	"path/filepath"
	"testing"
)

func TestNearerSettingsWin(t *testing.T) {
	top := enter(t, files{
		"m/main.tf": item, "r/main.tf": call("../m"), "examples/x/main.tf": call("../../m"),
		settingsFile: `version = 1
undeployed = ["examples"]
skip       = ["m:terraform_data.a"]
keys       = { "m:terraform_data.item" = "item.id", "module.m.terraform_data.b" = "item" }`,
		"r/" + settingsFile: `version = 1
keys = { "../m:terraform_data.item" = "item.name" }`,
	})
	p, m := open(t, Options{Dir: "r"}), filepath.Join(top, "m")
	equal(t, rootNames(p), "r", "examples/x outside undeployed")
	equal(t, p.Skip, m+":terraform_data.a")
	want := map[string]string{m + ":terraform_data.item": "item.name", "module.m.terraform_data.b": "item"}
	if !maps.Equal(p.Keys, want) {
		t.Errorf("got %v, want %v", p.Keys, want)
	}
}

func TestSettingsTakeAnyLineEnd(t *testing.T) {
	for _, ends := range [][2]string{{"\r", "\r"}, {"\r\n", "\r\n"}, {"\n", "\r"}} {
		text := "version = 1" + ends[0] + "# A comment must not swallow the next line." + ends[1] + `skip = ["terraform_data.item"]` + ends[0]
		enter(t, files{"main.tf": item, settingsFile: text})
		equal(t, open(t, Options{}).Skip, "terraform_data.item")
	}
}

func TestBadSettings(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "has no version",
		"version = 2\nnew = 1":                ":1: this tfmod reads only version 1",
		"version = 1\nskips = []":             `:2: An argument named "skips" is not expected here. Did you mean "skip"?`,
		"version = 1\nenvironments \"a\" {}":  `"environments"`,
		"version = 1\nabsent = \"x\"":         "list of string",
		"version = 1\nabsent = [null]":        "null",
		"version = 1\nskip = [\"a b\"]":       "not the address",
		"version = 1\nskip = [\"gone:a.b\"]":  "does not exist",
		"version = 1\nkeys = {\"a.b\"=\"(\"}": "not an expression",
	} {
		enter(t, files{"main.tf": item, settingsFile: text})
		_, err := tryOpen(t, Options{})
		wantReason(t, err, "settings", want)
	}
}
