//go:build unix

package shell

import (
	"os"
	"syscall"
)

// apart leaves a process without the terminal, so it neither prompts there nor gets its Ctrl-C.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// interrupt ends ssh with its proxies, or does to local scripts what Ctrl-C would, which spares what they left in the background.
func interrupt(process *os.Process, isLocal bool) {
	signal := syscall.SIGTERM
	if isLocal {
		signal = syscall.SIGINT
	}
	_ = syscall.Kill(-process.Pid, signal) // It may have ended.
}
