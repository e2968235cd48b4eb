package config

import (
	"testing"

	version "github.com/hashicorp/go-version"
)

func TestAdmits(t *testing.T) {
	for required, want := range map[string]bool{"": true, "> 1.2": true, "~> 1.0": true, "1.5.7": true, "< 1.2": false, "~> 1.1.0": false, ">= 0.13, < 1.1.9": false} {
		if Admits(required, version.Must(version.NewVersion("1.2.0"))) != want {
			t.Errorf("%q: want %v", required, want)
		}
	}
}
