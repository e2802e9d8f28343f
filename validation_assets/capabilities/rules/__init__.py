"""Does a model break what experts know?"""
