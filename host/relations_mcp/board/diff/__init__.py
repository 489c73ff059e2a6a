"""The difference between two files, in the forms that cross the line. No I/O."""
