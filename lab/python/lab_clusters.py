"""A Magnum driver that starts no node, for images whose os_distro is "lab"."""
from magnum.drivers.common import driver


class EmptyClusters(driver.Driver):
    provides = [{"server_type": "vm", "os": "lab", "coe": "kubernetes"}]

    def create_cluster(self, context, cluster, *_args) -> None:
        cluster.api_address = f"https://{cluster.uuid}.lab.test:6443"
        cluster.stack_id = cluster.uuid

    def update_cluster_status(self, context, cluster, *_args) -> None:
        for each in (*cluster.nodegroups, cluster):
            each.status = each.status.replace("IN_PROGRESS", "COMPLETE")
            each.save()

    def delete_nodegroup(self, context, cluster, nodegroup) -> None:
        nodegroup.destroy()

    def do_nothing(self, *_args, **_options) -> None:
        pass

    update_cluster = upgrade_cluster = resize_cluster = delete_cluster = do_nothing
    create_nodegroup = update_nodegroup = do_nothing
    create_federation = update_federation = delete_federation = do_nothing
