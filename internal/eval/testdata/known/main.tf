variable "names" {
  type    = list(string)
  default = ["b", "a", "c"]
}
variable "none" {
  type    = list(string)
  default = []
}
variable "absent" {
  type    = list(string)
  default = null
}
variable "no_map" {
  type    = map(string)
  default = null
}
variable "untyped" {
  default = [1, "a"]
}
variable "ports" {
  type    = set(number)
  default = [443, "80", 8080, 80]
}
variable "sizes" {
  type    = map(number)
  default = { b = 2, a = "1" }
}
variable "queues" {
  type = list(object({
    name = string
    size = optional(number, 5)
    note = optional(string)
    dlq  = optional(object({ tries = optional(number, 3), tags = optional(map(string), {}) }), {})
  }))
  default = [{ name = "q", extra = true }, { name = 7, size = null, dlq = { tries = "9" } }]
}
variable "rules" {
  type    = set(object({ port = number, cidr = optional(string, "any") }))
  default = [{ port = 443 }, { port = 22, cidr = "x" }, { port = 443, cidr = "any" }]
}
variable "mixed" {
  type    = list(any)
  default = [{ a = 1 }, { a = "x", b = true }]
}
variable "map_any" {
  type    = map(any)
  default = { a = [1], b = [], c = ["x", "y"] }
}
variable "pair" {
  type    = tuple([string, object({ n = optional(number, 1) })])
  default = [1, {}]
}
variable "loose" {
  type    = list(object({ v = any, w = optional(any) }))
  default = [{ v = 1 }, { v = "a" }]
}
variable "secret" {
  default   = "hush"
  sensitive = true
}
variable "secrets" {
  type      = list(object({ name = string }))
  default   = [{ name = "s" }, { name = "t" }]
  sensitive = true
}
variable "flag" {
  default   = true
  sensitive = true
}

locals {
  users  = [{ name = "u", password = var.secret }, { name = "v", password = "plain" }]
  nested = [{ k = [{ v = [1, 2] }, { v = [3] }] }, { k = [] }]
}

module "one" {
  source   = "./child"
  nullable = null
  strict   = null
}
module "counted" {
  source = "./child"
  count  = 2
  text   = count.index
}
module "keyed" {
  source   = "./child"
  for_each = toset(var.names)
  text     = each.value
  users    = local.users
}
module "off" {
  source = "./child"
  count  = 0
}
