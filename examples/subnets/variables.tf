variable "subnets" {
  type    = list(string)
  default = ["web", "app", "jobs", "db"]
}
