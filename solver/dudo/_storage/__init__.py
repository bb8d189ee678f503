"""Files that are either whole or absent: atomic writes and the versioned archive format."""
