uint8 state
