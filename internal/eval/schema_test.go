package eval_test

import (
	"testing"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
)

func TestSchemaShapesWhatStateHolds(t *testing.T) {
	stored, err := state.Parse("state", []byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"data","type":"t","name":"a","instances":[
		{"attributes":{"value":"v","names":["a","b"],"filter":[{"name":"n","values":["x","y"]}],"ids":["2","1"]}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	root := load(t, `
data "aws_ssm_parameter" "a" {}
data "aws_iam_roles" "a" {}
data "aws_subnets" "a" {}
data "other" "a" {}
`)
	expect(t, eval.New(root, eval.Options{Objects: func(*eval.Instance) *state.Object { return stored.Resources[0].Objects[0] }}).Root, map[string]string{
		`issensitive(data.aws_ssm_parameter.a.value)`:             "true",
		`issensitive(data.other.a.value)`:                         "false",
		`[for i, _ in data.aws_iam_roles.a.names : i]`:            `["a","b"]`,
		`[for i, _ in data.other.a.names : i]`:                    `[0,1]`,
		`data.aws_iam_roles.a.names[0]`:                           "failure",
		`[for i, _ in one(data.aws_subnets.a.filter).values : i]`: `["x","y"]`,
		`data.aws_subnets.a.ids[0]`:                               `"2"`,
	})
}

func TestSchemaShapesArguments(t *testing.T) {
	root := load(t, `
resource "aws_ssm_parameter" "a" { value = "plain" }
resource "aws_iam_group_membership" "a" { users = ["b", "a", "b"] }
resource "aws_subnet" "a" { availability_zone = "" }
resource "aws_acm_certificate" "a" {
  domain_name               = "m.example"
  subject_alternative_names = ["z.example", "a.example"]
}
`)
	expect(t, eval.New(root, eval.Options{}).Root, map[string]string{
		`issensitive(aws_ssm_parameter.a.value)`:          "true",
		`aws_iam_group_membership.a.users`:                `["a","b"]`,
		`aws_subnet.a.availability_zone`:                  "unknown",
		`aws_acm_certificate.a.subject_alternative_names`: `["a.example","m.example","z.example"]`,
	})
}
