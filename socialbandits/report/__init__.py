"""What people read: the page, and tables for a terminal."""
