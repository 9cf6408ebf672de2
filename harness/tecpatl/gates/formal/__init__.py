"""The formal gate: does it behave on every input sequence?"""
