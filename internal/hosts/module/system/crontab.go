package system

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/module"
	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// crontab is a file's, or without one a user's.
type crontab struct {
	*module.Call
	file, content string
}

// crontabScript names the user only if it is another, since only root may.
const crontabScript = prelude + `
if [ -z "$1" ] || [ "$1" = "$(id -un)" ]; then exec crontab "$2"; fi
exec crontab -u "$1" "$2"
`

func readCrontab(c *module.Call) (*crontab, error) {
	file, err := c.Path("cron_file")
	if err = errors.Join(err, plainNames(c.String("user"))); err != nil {
		return nil, err
	} else if file == "" {
		out, err := c.Try(crontabScript, c.String("user"), "-l")
		// Any other failure must not pass for an empty table, which would then replace the real one.
		if err == nil && out.Status != 0 && !strings.Contains(out.Stderr, "no crontab") && (out.Status != 1 || !strings.Contains(out.Stderr, "No such file")) {
			err = complaint("crontab", out)
		}
		return &crontab{c, "", out.Stdout}, err
	}
	if !path.IsAbs(file) {
		file = path.Join("/etc/cron.d", file)
	}
	if path.Clean(file) == "/etc/crontab" {
		return nil, errors.New("/etc/crontab belongs to the system, and cannot be the cron_file")
	} else if strings.Contains(path.Base(file), ".") {
		c.Warn("cron may ignore " + file + ", since its name has a dot.")
	}
	content, _, err := files.Read(c, file)
	return &crontab{c, file, string(content)}, err
}

func (t *crontab) write(result *value.Dict, content string) error {
	if t.Diff {
		result.Set("diff", files.Diff(cmp.Or(t.file, strings.TrimSpace("crontab "+t.String("user"))), []byte(t.content), []byte(content)))
	}
	if t.Check {
		return nil
	}
	if t.Bool("backup") {
		out, err := feed(t.Call, t.content, `_file=$(mktemp "${TMPDIR:-/tmp}/crontabXXXXXXXX") && cat >"$_file" && printf %s "$_file"`)
		if err != nil || out.Status != 0 {
			return cmp.Or(err, complaint("the backup", out))
		}
		result.Set("backup_file", out.Stdout)
	}
	if t.file != "" && strings.TrimSpace(content) == "" {
		_, err := tool(t.Call, "rm", "-f", t.file)
		return err
	} else if t.file != "" {
		return files.Replace(t.Call, t.file, []byte(content), files.Ownership{})
	}
	out, err := feed(t.Call, content, crontabScript, t.String("user"), "-")
	if err == nil && out.Status != 0 {
		err = complaint("crontab", out)
	}
	return err
}
