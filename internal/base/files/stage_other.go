//go:build !linux

package files

import "os"

func stage(temp string, fill func(*os.File) error) error { return stageNamed(temp, fill) }
