//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"
)

// A service holds what most real code does: switches, plain numbers and keyed blocks.
const service = `
# The queue and the workers of NAME.
locals {
  NAME_prefix = "${var.project}-NAME"
  NAME_tags   = merge(var.tags, { Service = "NAME", Tier = "backend" })
}

resource "aws_sqs_queue" "NAME" {
  count                      = var.NAME_enabled ? 1 : 0
  name                       = local.NAME_prefix
  visibility_timeout_seconds = 300
  tags                       = local.NAME_tags
}

resource "aws_security_group" "NAME" {
  name        = "${local.NAME_prefix}-workers"
  description = "Workers of NAME"
  tags        = local.NAME_tags

  dynamic "ingress" {
    for_each = var.NAME_ports
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
}

data "aws_iam_policy_document" "NAME" {
  statement {
    actions   = ["sqs:ReceiveMessage", "sqs:DeleteMessage"]
    resources = aws_sqs_queue.NAME[*].arn
  }
}

resource "aws_ssm_parameter" "NAME" {
  for_each = var.tags
  name     = "/${local.NAME_prefix}/${each.key}"
  type     = "String"
  value    = each.value
}
`

const serviceVariables = `
variable "NAME_enabled" {
  description = "Whether NAME has a queue."
  type        = bool
  default     = true
}

variable "NAME_ports" {
  description = "The ports on which the workers of NAME listen."
  type        = map(number)
  default     = { http = 8080, metrics = 9090 }
}
`

const serviceOutputs = `
output "NAME_queue" {
  description = "The address of the queue of NAME."
  value       = try(aws_sqs_queue.NAME[0].url, null)
}
`

const commonVariables = `variable "project" {
  type = string
}

variable "tags" {
  type    = map(string)
  default = {}
}
`

const moduleCall = `
module "NAME" {
  source  = "./modules/NAME"
  project = "shop"
  tags    = { Team = "NAME", Managed = "terraform" }
}
`

const (
	treeRoots = 300
	// One root in so many calls a module with a positional block.
	positionalEvery = 10
)

var treeModules = []string{"orders", "billing", "search"}

func forEach(text string, names ...string) string {
	var all strings.Builder
	for _, name := range names {
		all.WriteString(strings.ReplaceAll(text, "NAME", name))
	}
	return all.String()
}

func writeTree(dir string) error {
	services := []string{"api", "mail", "export", "audit"}
	for i := range treeRoots {
		files := map[string]string{"main.tf": "terraform {\n  required_version = \">= 1.5\"\n}\n" + forEach(moduleCall, treeModules...)}
		for _, name := range treeModules {
			files["modules/"+name+"/main.tf"] = forEach(service, services...)
			files["modules/"+name+"/variables.tf"] = commonVariables + forEach(serviceVariables, services...)
			files["modules/"+name+"/outputs.tf"] = forEach(serviceOutputs, services...)
		}
		if i%positionalEvery == 0 {
			files["modules/orders/users.tf"] = "variable \"items\" {\n  default = [\"ann\", \"bob\", \"cy\"]\n}\n" + oneBlock + twoDependants
		}
		if err := writeFiles(filepath.Join(dir, stackName(i)), files); err != nil {
			return err
		}
	}
	return nil
}

func stackName(i int) string { return fmt.Sprintf("stack-%03d", i) }

// joinTree has every root call one more module, so that scan has to hold them all at once.
func joinTree(dir string) error {
	files := map[string]string{"labels/main.tf": commonVariables}
	for i := range treeRoots {
		files[stackName(i)+"/labels.tf"] = "module \"labels\" {\n  source  = \"../labels\"\n  project = \"shop\"\n}\n"
	}
	return writeFiles(dir, files)
}

// parseTree reads and parses every file on all cores, and keeps nothing.
func parseTree(dir string) error {
	// With Go's default pace, so small a heap is collected all the time, which would flatter tfmod.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(64 << 20)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".tf" {
			group.Go(func() error { return parseFile(path) })
		}
		return err
	})
	if err != nil {
		return err
	}
	return group.Wait()
}

func parseFile(path string) error {
	src, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if _, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos); diags.HasErrors() {
		return diags
	}
	return nil
}
