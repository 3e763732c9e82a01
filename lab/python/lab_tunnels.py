"""A VPNaaS driver that opens no tunnel."""
from neutron_vpnaas.services.vpn.service_drivers import VpnDriver


class NoTunnels(VpnDriver):
    service_type = "lab"

    def do_nothing(self, *_args) -> None:
        pass

    create_vpnservice = update_vpnservice = delete_vpnservice = do_nothing
    create_ipsec_site_connection = update_ipsec_site_connection = delete_ipsec_site_connection = do_nothing
