"""Tables whose truth is planted, and the checks that hold the default method to it.

A *truth* is a process that makes tables. A *draw* is the truth that a kind and a seed give. A
*trial* is one training table from it, with fresh cases to test on. To add a kind, write a function
from a random generator to a `Truth`, and name it in `kinds.KINDS`.
"""
