"""The Linux mechanisms that confine a fork. None of them needs root, and all can be imported on any system."""
