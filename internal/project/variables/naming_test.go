package variables

import (
	"path/filepath"
	"testing"
)

func TestLabel(t *testing.T) {
	root := t.TempDir()
	for file, want := range map[string]string{
		"prod.tfvars": "prod", "Prod.tfvars.json": "prod", "backend-prod.hcl": "prod", "envs/prod/terraform.tfvars": "prod",
		"prod.s3.tfbackend": "prod", "prod.kubernetes.tfbackend": "prod", "prod/config.pg.tfbackend": "prod", "dev.local.tfbackend": "dev",
		"local.tfbackend": "local", "local.tfvars": "local", "prod.eu.tfbackend": "prod-eu", "terraform.tfvars": "",
	} {
		if got := Label(root, filepath.Join(root, file)); got != want {
			t.Errorf("%s is named for %q, want %q", file, got, want)
		}
	}
}
