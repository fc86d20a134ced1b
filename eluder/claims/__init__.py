"""The papers' numbered statements, each as a check on finite instances that is able to fail.

Each module here holds checks registered with ``findings.claim``; ``realizable`` is the shortest.
"""
