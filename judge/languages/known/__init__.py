"""One module for each language. Beside it is the template of the starter program that `judge init` writes."""
