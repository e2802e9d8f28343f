"""May the candidate replace the incumbent?"""
