"""Prints the recording of a `ceil cluster --teacher chat`, for the workflow's teacher.csv.

python benchmarks/record_teacher.py groups/teacher "The model's name" > tickets.json
"""

import sys
from pathlib import Path

from ceil.experiments.recorded import Recording

print(Recording.of_chat(Path(sys.argv[1]), sys.argv[2]).model_dump_json())
