"""What every package needs: errors, settings, threads, files and vector arithmetic."""
