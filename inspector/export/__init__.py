"""Results as files and text: JSON, CSV, tables for papers, GeoJSON and command lines."""
