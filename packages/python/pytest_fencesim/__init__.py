"""A pytest plugin that makes a test of each scenario in a folder named fencesim. It has no Python API.

The package is not named fencesim, since that is the client which a worker's command imports.
"""
