//go:build unix

package library

import (
	"os"
	"syscall"
)

func device(info os.FileInfo) any { return info.Sys().(*syscall.Stat_t).Dev }

const shellName = "/bin/sh"
