variable "text" {
  type    = string
  default = "t"
}
variable "nullable" {
  default = "default"
}
variable "strict" {
  default  = "default"
  nullable = false
}
variable "users" {
  type    = list(object({ name = string, password = string, role = optional(string, "r") }))
  default = []
}
output "text" { value = var.text }
output "nulls" { value = [var.nullable, var.strict] }
output "users" { value = var.users }
output "path" { value = path.module }
output "hidden" {
  value     = "h"
  sensitive = true
}
