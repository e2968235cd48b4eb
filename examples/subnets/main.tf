resource "terraform_data" "subnet" {
  count            = length(var.subnets)
  triggers_replace = [var.subnets[count.index], cidrsubnet("10.0.0.0/16", 8, count.index)]
}

resource "terraform_data" "server" {
  count            = length(var.subnets)
  triggers_replace = terraform_data.subnet[count.index].id
}

output "server_ids" {
  value = terraform_data.server[*].id
}
