terraform {
  required_providers { openstack = { source = "registry.terraform.io/hashicorp/openstack" } }
}

variable "name" {}
variable "subnet" {}
variable "group" {}
variable "image" {}

resource "openstack_networking_port_v2" "nic" {
  network_id         = var.subnet.network_id
  security_group_ids = [var.group]
}
resource "openstack_networking_floatingip_v2" "ip" {
  pool    = "public"
  port_id = openstack_networking_port_v2.nic.id
}
resource "openstack_compute_instance_v2" "server" {
  name        = var.name
  flavor_name = "m1.tiny"
  metadata    = { token = sensitive("planted") }
  network { port = openstack_networking_port_v2.nic.id }
  block_device {
    source_type           = "image"
    uuid                  = var.image
    destination_type      = "volume"
    volume_size           = 1
    delete_on_termination = true
  }
}

output "address" { value = openstack_networking_floatingip_v2.ip.address }
