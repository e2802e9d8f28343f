"""Does a language model use its documents?"""
