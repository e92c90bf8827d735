"""The conversations that coding agents have kept on this machine. None of them goes to the server."""
