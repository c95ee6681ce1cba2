//go:build !linux

package atomicfile

import "os"

func stage(temp string, fill func(*os.File) error) error { return stageNamed(temp, fill) }
