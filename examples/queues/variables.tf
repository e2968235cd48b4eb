variable "queues" {
  type    = list(string)
  default = ["orders", "billing", "emails"]
}
