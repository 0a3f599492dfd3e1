"""What `thinslice adapt` does: read a folder and its labels, fit a domain, and write it out."""
