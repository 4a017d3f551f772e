"""Option groups that several commands share. They import no numeric library.

Fields are named as the library's keywords, so that `cli.flags` can map one to the other.
"""
