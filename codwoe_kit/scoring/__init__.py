"""What scoring is made of on any track: metrics, results, ranking and statistics."""
