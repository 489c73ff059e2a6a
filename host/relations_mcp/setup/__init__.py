"""`relations setup`: the server, its permissions and the page, put into other programs' files."""
