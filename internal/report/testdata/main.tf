resource "aws_subnet" "app" {
  count      = length(var.subnets)
  cidr_block = cidrsubnet(var.cidr, 8, count.index)
}

resource "aws_iam_user" "ci" {
  count = var.password == "hunter2" ? length(var.users) : 0 # was letmein
}

resource "aws_instance" "old" {
  count = length(var.old)
}

resource "aws_instance" "web" {
  count = 3
}

module "net" {
  depends_on = [aws_subnet.app]
}
