"""One module per command. Each names its function, or its group of subcommands, `command`."""
