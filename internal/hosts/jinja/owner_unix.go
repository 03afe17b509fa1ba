//go:build unix

package jinja

import (
	"io/fs"
	"os/user"
	"strconv"
	"syscall"
)

// owner is the name of a file's owner, or the number if it has none.
func owner(info fs.FileInfo) any {
	id := int(info.Sys().(*syscall.Stat_t).Uid)
	if account, err := user.LookupId(strconv.Itoa(id)); err == nil {
		return account.Username
	}
	return id
}
