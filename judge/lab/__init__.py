"""A teaching lab: starters and play for students, grading for instructors."""
