"""Checks the SAS programs without SAS: by a lexer, and on a model of the little of SAS they use.

The model follows our reading of the manual: it tests their logic, not that SAS takes them.
"""
