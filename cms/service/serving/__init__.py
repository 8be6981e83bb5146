"""What the MCP server and the HTTP server share, as processes that stay."""
