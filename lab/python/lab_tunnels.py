"""A VPNaaS driver that opens no tunnel."""
from neutron_vpnaas.services.vpn.service_drivers import VpnDriver


class NoTunnels(VpnDriver):
    service_type = "lab"

    def create_ipsec_site_connection(self, context, connection) -> None:
        # As an agent would report. Neutron changes no connection that is still pending.
        self.service_plugin.update_ipsec_site_conn_status(context, connection["id"], "DOWN")

    def do_nothing(self, *_args) -> None:
        pass

    create_vpnservice = update_vpnservice = delete_vpnservice = do_nothing
    update_ipsec_site_connection = delete_ipsec_site_connection = do_nothing
