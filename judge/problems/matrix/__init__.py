"""The `keys` and `ornaments` problems, which both hide a matrix and ask for its best assignment."""
