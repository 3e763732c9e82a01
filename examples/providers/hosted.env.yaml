resource_registry:
  Example::Database: database-hosted.yaml
