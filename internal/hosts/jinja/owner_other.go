//go:build !unix

package jinja

import "io/fs"

func owner(fs.FileInfo) any { return undefinedf("template_uid is undefined on this system") }
