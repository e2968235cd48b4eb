resource "terraform_data" "queue" {
  count            = length(var.queues)
  triggers_replace = element(var.queues, count.index)
}

resource "terraform_data" "alarm" {
  count            = length(var.queues)
  triggers_replace = terraform_data.queue[count.index].id
}

output "queue_ids" {
  value = terraform_data.queue[*].id
}
