"""The course's exercises, one file each, and the catalogue that finds them."""
