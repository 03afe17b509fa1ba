package localpath

import (
	"path/filepath"
	"testing"
)

func TestResolve(t *testing.T) {
	root := t.TempDir()
	environ := []string{"A=old", "A=new", "HOME=" + filepath.Join(root, "home")}
	for path, want := range map[string]string{
		"a/../b": "dir/b", "~": "home", "~/a": "home/a", "a/~": "dir/a/~", "$HOME/a": "home/a", "${A}x/$A.y": "dir/newx/new.y", "$B/${B}/$/${A": "dir/$B/${B}/$/${A",
	} {
		if got := Resolve(path, filepath.Join(root, "dir"), environ); got != filepath.Join(root, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
