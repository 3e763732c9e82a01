terraform {
  required_providers { openstack = { source = "registry.terraform.io/hashicorp/openstack" } }
}
provider "openstack" { use_octavia = true }

data "openstack_images_image_v2" "cirros" { name = "cirros" }

module "net" { source = "./net" }

resource "openstack_networking_secgroup_v2" "web" {
  name                 = "tofu-web"
  delete_default_rules = true
}
resource "openstack_networking_secgroup_rule_v2" "allow" {
  for_each          = { ssh = 22, http = 80 }
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = each.value
  port_range_max    = each.value
}
resource "openstack_networking_secgroup_rule_v2" "out" {
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "egress"
  ethertype         = "IPv4"
}

resource "openstack_compute_instance_v2" "web" {
  count           = 2
  name            = "tofu-web-${count.index}"
  image_id        = data.openstack_images_image_v2.cirros.id
  flavor_name     = "m1.tiny"
  user_data       = "#!/bin/sh"
  security_groups = [openstack_networking_secgroup_v2.web.name]
  network { uuid = module.net.subnet.network_id }
}
resource "openstack_blockstorage_volume_v3" "data" {
  count = 2
  name  = "tofu-data-${count.index}"
  size  = 1
}
resource "openstack_compute_volume_attach_v2" "plug" {
  count       = 2
  instance_id = openstack_compute_instance_v2.web[count.index].id
  volume_id   = openstack_blockstorage_volume_v3.data[count.index].id
}
resource "openstack_networking_floatingip_v2" "door" { pool = "public" }
resource "openstack_compute_floatingip_associate_v2" "door" {
  floating_ip = openstack_networking_floatingip_v2.door.address
  instance_id = openstack_compute_instance_v2.web[0].id
  depends_on  = [module.net]
}

module "app" {
  source     = "./app"
  for_each   = toset(["blue", "green"])
  name       = "tofu-${each.key}"
  subnet     = module.net.subnet
  group      = openstack_networking_secgroup_v2.web.id
  image      = data.openstack_images_image_v2.cirros.id
  depends_on = [module.net]
}

resource "openstack_lb_loadbalancer_v2" "front" {
  name          = "tofu-front"
  vip_subnet_id = module.net.subnet.id
}
resource "openstack_networking_floatingip_v2" "shop" {
  pool       = "public"
  port_id    = openstack_lb_loadbalancer_v2.front.vip_port_id
  depends_on = [module.net]
}
resource "openstack_lb_listener_v2" "http" {
  loadbalancer_id     = openstack_lb_loadbalancer_v2.front.id
  protocol            = "HTTP"
  protocol_port       = 80
  timeout_client_data = 9000
  insert_headers      = { X-Forwarded-For = "true" }
}
resource "openstack_lb_pool_v2" "web" {
  listener_id = openstack_lb_listener_v2.http.id
  protocol    = "HTTP"
  lb_method   = "ROUND_ROBIN"
}
resource "openstack_lb_member_v2" "web" {
  count         = 2
  pool_id       = openstack_lb_pool_v2.web.id
  address       = openstack_compute_instance_v2.web[count.index].access_ip_v4
  protocol_port = 80
  subnet_id     = module.net.subnet.id
}
resource "openstack_lb_monitor_v2" "check" {
  name        = "tofu-check"
  pool_id     = openstack_lb_pool_v2.web.id
  type        = "HTTP"
  delay       = 5
  timeout     = 3
  max_retries = 2
}
resource "openstack_lb_l7policy_v2" "closed" {
  listener_id = openstack_lb_listener_v2.http.id
  action      = "REJECT"
}
resource "openstack_lb_l7rule_v2" "admin" {
  l7policy_id  = openstack_lb_l7policy_v2.closed.id
  type         = "PATH"
  compare_type = "STARTS_WITH"
  value        = "/admin"
}

output "url" { value = "http://${openstack_networking_floatingip_v2.door.address}/" }
output "apps" { value = { for name, app in module.app : name => app.address } }
output "servers" { value = openstack_compute_instance_v2.web[*].id }
