"""The insides of the classes that replace ``sklearn.neighbors``, starting from `base`.

Those classes themselves are one level up, where pickles look for them.
"""
