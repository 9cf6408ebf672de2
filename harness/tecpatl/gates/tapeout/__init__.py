"""Would the shuttle take this design? Three tiers answer: contract, area and build."""
