variable "items" {
  type = list(object({ name = string, id = string }))
}
output "name" { value = var.items[0].name }
output "id" { value = var.items[0].id }
output "items" { value = var.items }
