"""The HTML report: one page of forecasts, ratings and backtest results."""
