"""Cases, suites and outside interactors, run in worker processes."""
