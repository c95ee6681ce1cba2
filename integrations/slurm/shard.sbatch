#!/usr/bin/env bash
# One task of an array runs one shard of a manifest:  sbatch --array=1-8 shard.sbatch MANIFEST FOLDER
#SBATCH --gpus=1
#SBATCH --time=30
set -euo pipefail

shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
mkdir -p "$2"
rm -f "$2/shard-$shard".{json,xml}
spillrun kernels "$1" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" -o "$2/shard-$shard.json" -o "$2/shard-$shard.xml"
