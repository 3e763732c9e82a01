terraform {
  required_providers { openstack = { source = "registry.terraform.io/hashicorp/openstack" } }
}

data "openstack_networking_network_v2" "public" { name = "public" }

resource "openstack_networking_network_v2" "this" { name = "tofu-lan" }
resource "openstack_networking_subnet_v2" "this" {
  network_id  = openstack_networking_network_v2.this.id
  cidr        = "10.81.0.0/24"
  enable_dhcp = false
}
resource "openstack_networking_router_v2" "edge" { external_network_id = data.openstack_networking_network_v2.public.id }
resource "openstack_networking_router_interface_v2" "leg" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.this.id
}
resource "openstack_networking_router_route_v2" "office" {
  router_id        = openstack_networking_router_v2.edge.id
  destination_cidr = "10.82.0.0/24"
  next_hop         = "10.81.0.9"
  depends_on       = [openstack_networking_router_interface_v2.leg]
}

output "subnet" { value = openstack_networking_subnet_v2.this }
