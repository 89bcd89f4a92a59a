"""The sub-step solver, after the soft step of Erin Catto: a few sweeps of impulses at a time."""
