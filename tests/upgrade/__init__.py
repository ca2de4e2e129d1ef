"""Upgrades: a newer AxiOwl meets the processes and the database of an older one."""
