package terragrunt

import "testing"

func TestBackendInAGeneratedFile(t *testing.T) {
	for text, want := range map[string]string{
		"terraform {\n backend \"gcs\" {}\n}":                 "gcs",
		"terraform {\n cloud {}\n}":                           "cloud",
		`{"terraform":{"backend":{"s3":{"key":"a"}}}}`:        "s3",
		`{"terraform": [{"backend": [{"pg": {}}]}]}`:          "pg",
		`{"terraform": {"cloud": {"organization": "acme"}}}`:  "cloud",
		`{"terraform": {"required_version": ">= 1.5"}}`:       "",
		`{"backend": {"pool": "a"}, "cloud": {"name": "eu"}}`: "",
	} {
		if got := backendIn(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
