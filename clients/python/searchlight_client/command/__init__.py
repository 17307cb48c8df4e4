"""The `searchlight-client` command: translates, aligns and reviews files."""
