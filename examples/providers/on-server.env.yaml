resource_registry:
  Example::Database: database-on-server.yaml
