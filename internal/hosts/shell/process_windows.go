package shell

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// apart leaves a process without the console, so it neither prompts there nor gets its Ctrl-C.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func interrupt(process *os.Process, _ bool) {
	_ = process.Kill() // It may have ended.
}
