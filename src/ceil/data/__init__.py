"""Users' files, benchmark formats and the Parquet tables between stages."""
