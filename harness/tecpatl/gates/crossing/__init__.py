"""The crossing gate: do signals pass safely from one clock to another?"""
