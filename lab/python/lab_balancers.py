"""An Octavia network driver that plugs nothing, but gives each load balancer a real port, as floating IPs need."""
import functools

import openstack
from octavia.network.drivers.noop_driver.driver import NoopNetworkDriver


@functools.cache
def neutron():
    return openstack.connect(cloud="lab-admin").network


class RealAddresses(NoopNetworkDriver):
    def allocate_vip(self, loadbalancer):
        vip, additional = super().allocate_vip(loadbalancer)
        asked = loadbalancer.vip
        device = {"device_id": f"lb-{loadbalancer.id}", "device_owner": "Octavia"}
        if asked.port_id:
            port = neutron().update_port(asked.port_id, **device)
        else:
            port = neutron().create_port(
                name=f"octavia-lb-{loadbalancer.id}",
                project_id=loadbalancer.project_id,
                network_id=neutron().get_subnet(asked.subnet_id).network_id,
                fixed_ips=[{"subnet_id": asked.subnet_id, **({"ip_address": asked.ip_address} if asked.ip_address else {})}],
                **device,
            )
        vip.port_id, vip.network_id, vip.ip_address = port.id, port.network_id, port.fixed_ips[0]["ip_address"]
        return vip, additional

    def deallocate_vip(self, vip) -> None:
        port = neutron().find_port(vip.port_id)
        if port and port.name.startswith("octavia-lb-"):
            neutron().delete_port(port)
        elif port:
            neutron().update_port(port, device_id="", device_owner="")
