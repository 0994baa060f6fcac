"""Prediction for any tree and any input. Start at predictor or, for one row, at row_predictor."""
