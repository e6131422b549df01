"""The `kemcore` command, and the binding to libkemcore that it runs on."""
