"""The promise that a program written against a release keeps working."""
