"""Results as text, JUnit XML, CSV and HTML."""
