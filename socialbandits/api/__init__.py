"""What `import socialbandits` offers: running studies, and reading their results."""
