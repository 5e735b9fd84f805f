"""Figures. These modules need Matplotlib, so they are imported only when one is asked for."""
