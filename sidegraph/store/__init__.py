"""The record and event files. A file is written once and named by the hash of its content."""
