"""Link assessment. `assess` has its steps, and `result` what it answers."""
