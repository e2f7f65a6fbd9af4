"""What people read: the feedback page and the class report."""
