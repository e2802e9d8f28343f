"""Is the score inflated by a leak?"""
