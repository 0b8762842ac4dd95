"""`judge handout`: what students get of a lab."""
