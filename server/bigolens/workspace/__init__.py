"""Names resolved across a workspace's files, which are read only when asked for."""
