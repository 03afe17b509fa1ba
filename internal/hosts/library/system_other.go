//go:build !unix

package library

import "os"

// device is the same for all, so only the root of a drive is a mount point.
func device(os.FileInfo) any { return nil }

// shellName is still sh, such as Git's: playbooks quote for it, and cmd would run what they meant as text.
const shellName = "sh"
