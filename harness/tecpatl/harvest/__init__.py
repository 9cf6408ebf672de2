"""The flows that fill the dataset and keep it true."""
