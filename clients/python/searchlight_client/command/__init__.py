"""The `searchlight-client` command: a file in, a file out, line for line."""
