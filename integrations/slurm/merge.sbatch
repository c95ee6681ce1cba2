#!/usr/bin/env bash
# Joins the shards, and fails if one is red or missing:  sbatch --dependency=afterany:JOB merge.sbatch FOLDER 8
#SBATCH --time=5
set -euo pipefail

spillstat junit merge "$1"/shard-*.xml --expect "$2" -o "$1/junit.xml"
spillstat scan "$1"/shard-*.json --top 10 -o "$1/report.json"
spillstat junit summary "$1/junit.xml"
