resource "terraform_data" "one" {
  input = "given"
}
resource "terraform_data" "many" {
  count = 2
  input = count.index
}
resource "terraform_data" "keyed" {
  for_each = toset(["a", "b"])
}
locals {
  id    = terraform_data.one.id
  ids   = terraform_data.many[*].id
  items = [{ name = "a", id = local.id }, { name = "b", id = local.id }]
}
module "child" {
  source = "./child"
  items  = local.items
}
