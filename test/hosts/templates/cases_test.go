//go:build peers

package templates

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// readCases returns the expressions of testdata/*.txt, and the file of each.
func readCases(t *testing.T) (expressions, files []string) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		for line := range strings.Lines(read(t, path)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				for _, expression := range expand(line) {
					expressions, files = append(expressions, expression), append(files, filepath.Base(path))
				}
			}
		}
	}
	if len(expressions) == 0 {
		t.Fatal("there are no cases")
	}
	return expressions, files
}

func expand(line string) (expressions []string) {
	before, rest, hasChoice := strings.Cut(line, "«")
	if !hasChoice {
		return []string{line}
	}
	choices, after, _ := strings.Cut(rest, "»")
	for choice := range strings.SplitSeq(choices, " ¦ ") {
		expressions = append(expressions, expand(before+choice+after)...)
	}
	return expressions
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// newPlaybookDir has the files that the cases look at.
func newPlaybookDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"files/a.txt": "  {{ 1 + 1 }}\r\n\n", "files/b.txt": "b", "files/.hidden.txt": "", "files/sub/c.txt": "c",
		"files/password":     "kept salt=abcdefgh\n",
		"files/t.csv":        "a,1,x\n\nb,2,\"y, \"\"z\"\"\"\n",
		"files/t.tsv":        "a\t1\na b\t2\n",
		"files/t.properties": "# comment\na.b = c d\n",
		"files/t.ini": "[DEFAULT]\nshared: all\n\n[global]\nUser = bob ; no comment\nquoted=\"a\"\n; comment\nlong = a\n  b\n\n  c\n\n" +
			"home = /%(shared)s/100%%\nuid=7\n[two words]\npercent = 5%\nuser = carol\n",
		"templates/t.j2": "{% if true %}\n{{ derived }} [[ 1 ]]\n{% endif %}\nend\n",
	} {
		write(t, filepath.Join(dir, name), content)
	}
	for name, target := range map[string]string{"link": "files/a.txt", "dangling": "files/nope", "folder-link": "files/sub"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
