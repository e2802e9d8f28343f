"""Does a repository's split leak, and would its tests notice?"""
