"""Does a feature pipeline recover what was planted?"""
