import conceptpath  # noqa: F401  It sets variables that the peers' libraries read as they load.
