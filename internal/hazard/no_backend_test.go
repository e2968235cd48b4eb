package hazard_test

import (
	"path/filepath"
	"testing"

	"github.com/tfmod/tfmod/internal/hazard"
)

func TestNoBackend(t *testing.T) {
	const (
		github = "-- .github/workflows/deploy.yml --\n"
		apply  = "      - run: terraform apply -auto-approve\n"
		found  = "applies this root"
	)
	in := func(folder string) string { return "-- " + folder + "/main.tf --\n" + vpc }
	within := func(folder string) string { return github + apply + "        working-directory: " + folder + "\n" }
	for name, c := range map[string]struct{ src, root, cause string }{
		"top":            {vpc + github + apply, ".", `".github/workflows/deploy.yml" applies`},
		"top by name":    {vpc + within("./"), ".", found},
		"folder":         {in("infra") + within("./infra"), "infra", found},
		"workspace path": {in("infra") + within("${{ github.workspace }}/infra"), "infra", found},
		"matrix":         {in("envs/test") + within("envs/${{ matrix.env }}"), "envs/test", found},
		"chdir":          {in("infra") + "-- .gitlab-ci.yml --\ndeploy:\r\n  script: tofu -chdir=infra apply\r\n", "infra", found},
		"cd":             {in("infra") + "-- Jenkinsfile --\nsh 'cd infra && terraform apply'\n", "infra", found},
		"action":         {in("infra") + github + "- uses: some/terraform-apply@v1\n  with:\n    path: infra\n", "infra", found},
		"idle option":    {vpc + github + "- run: terraform init -backend-config=key=a.tfstate\n" + apply, ".", found},

		"no CI":           {vpc, ".", silent},
		"backend":         {vpc + "terraform {\n backend \"s3\" {}\n}\n" + github + apply, ".", silent},
		"cloud":           {vpc + "terraform {\n cloud {}\n}\n" + github + apply, ".", silent},
		"only plans":      {vpc + github + "- name: Before terraform apply\n  run: terraform plan # not terraform apply\n", ".", silent},
		"other tool":      {vpc + github + "- run: terraform validate\n- run: kubectl apply -f .\n", ".", silent},
		"a test":          {vpc + github + apply + "      - run: terraform destroy\n", ".", silent},
		"state is kept":   {vpc + github + apply + "      - run: git add terraform.tfstate\n", ".", silent},
		"generated":       {vpc + github + "      - run: cp ci/backend.tf .\n" + apply, ".", silent},
		"published":       {vpc + in("examples/basic") + within("examples/basic"), ".", silent},
		"example":         {in("examples/basic") + within("examples/basic"), "examples/basic", silent},
		"other folder":    {in("bootstrap") + within("infra"), "bootstrap", silent},
		"longer name":     {in("infra") + within("infra/prod"), "infra", silent},
		"Terragrunt":      {in("infra") + "-- infra/terragrunt.hcl --\n" + within("infra"), "infra", silent},
		"only data":       {zone + github + apply, ".", silent},
		"ignored by hand": {vpc + "# tfmod:ignore the runner keeps its disk\nterraform {}\n" + github + apply, ".", silent},
	} {
		t.Run(name, func(t *testing.T) {
			top := write(t, c.src)
			expect(t, hazard.NoBackend(top)(load(t, filepath.Join(top, c.root))), "no-backend", c.cause)
		})
	}
}
